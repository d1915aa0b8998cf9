"""Run the speed benchmarks, and put their tables into docs/benchmarks.md.

    pip install -e ".[test,neural]" essentia kaldi-native-fbank uv
    python tests/benchmarks/remake.py DATA SONG_FOLDER [NAME]...

DATA holds `tones`, `performances` and `singing`. SONG_FOLDER holds one song of under 4 minutes with an UltraStar chart.
Each table is saved as soon as it is made; NAMEs pick some.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timbrel.audio.folder import audio_files
from timbrel.files import write_text
from timbrel_training.corpora.songs import read_songs

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs" / "benchmarks.md"
ON_ALL_CORES = {"load", "delay"}


def commands(data, folder, lyrics):
    song = read_songs(folder)[0]
    lyrics.write_text(song.lyrics, encoding="utf-8")
    return {
        "jobs": ("interfaces.py", folder, "jobs"),
        "hour": ("interfaces.py", folder, "hour"),
        "long": ("long_stream.py", folder),
        "live": ("live_cost.py", folder, data / "performances"),
        "listen": ("listen_speed.py", audio_files(data / "singing")[0]),
        "align": ("align_speed.py", folder),
        "load": ("daemon_load.py", song.audio, lyrics),
        "delay": ("live_delay.py",),
        "protocol": ("study_speed.py", data / "tones", "protocol"),
        "lasso": ("study_speed.py", data / "tones", "lasso"),
        "groups": ("interfaces.py", folder, "groups"),
        "audio": ("audio_input.py", song.audio),
        "formats": ("lyric_formats.py", folder / "song.txt"),
    }


def remake(name, script, *arguments):
    one_core = partial(os.sched_setaffinity, 0, [max(os.sched_getaffinity(0))])
    command = [sys.executable, HERE / script, *arguments]
    table = subprocess.check_output(command, text=True, preexec_fn=None if name in ON_ALL_CORES else one_core).strip()
    print(table, end="\n\n", flush=True)
    before, mark, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {name} -->")
    write_text(PAGE, f"{before}{mark}\n\n{table}\n\n{rest[rest.index('<!-- end -->') :]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("song", type=Path)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        known = commands(options.data, options.song, Path(scratch, "lyrics.txt"))
        for chosen in options.names or known:
            remake(chosen, *known[chosen])
