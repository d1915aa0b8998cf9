"""A PulseAudio server of our own, whose microphone hears what is played into it. PortAudio reaches it through ALSA."""

import os
import subprocess
import tempfile
from contextlib import contextmanager
from types import SimpleNamespace

from support.daemon import wait_for


@contextmanager
def pulse_microphone():
    """Gives `.env` for programs that are to use it, and the server's `.process`."""
    with tempfile.TemporaryDirectory(prefix="pulse") as folder:
        places = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), folder)
        env = os.environ | places | {"PULSE_SERVER": f"unix:{folder}/native"}
        modules = [
            f"module-native-protocol-unix socket={folder}/native",
            "module-null-sink sink_name=mic rate=44100 norewinds=1",
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
        process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
        try:
            choose = ["pactl", "set-default-source", "mic.monitor"]
            wait_for(lambda: subprocess.run(choose, env=env, capture_output=True, check=False).returncode == 0)
            yield SimpleNamespace(env=env, process=process)
        finally:
            process.kill()
            process.wait()
