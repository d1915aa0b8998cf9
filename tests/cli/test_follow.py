import os
import select
import sys
import time

import pytest

from support.command import TIMBREL, assert_refused, json_lines
from support.posteriors import A, B
from support.singer import Recording
from timbrel import Alignment, Follower
from timbrel.cli.follow import Operator

pytestmark = pytest.mark.needs("espeak-ng")


@pytest.fixture
def song(tmp_path):
    (tmp_path / "lyrics.txt").write_text(f"{A}\n{B}\n")
    recording = Recording(10).sing(1, A).sing(5.5, B)
    recording.save(tmp_path / "song.wav")
    return recording


def test_prints_events_and_saves_the_alignment(timbrel_cli, song, tmp_path):
    done = timbrel_cli("follow", "lyrics.txt", "song.wav", "--json", "-o", "out.json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    words = [event for event in json_lines(done.stdout) if event["type"] == "word"]
    assert [event["text"] for event in words] == f"{A} {B}".split()
    assert set(words[0]) == {"type", "time", "index", "line", "text", "confidence"}
    assert [word.start for word in Alignment.load(tmp_path / "out.json").words] == pytest.approx(song.starts, abs=0.3)


def test_follows_a_pipe(timbrel_cli, song, tmp_path):
    done = timbrel_cli("follow", "lyrics.txt", "-", stdin=(tmp_path / "song.wav").read_bytes(), cwd=tmp_path)
    assert "\t1\t9\thome" in done.stdout


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["song.wav", "lyrics.txt"], "song.wav"),
        (["lyrics.txt", "song.wav", "-o", "out.xyz"], ".xyz"),
        (["missing.txt", "song.wav"], "cannot read missing.txt"),
    ],
)
def test_bad_arguments_are_refused(timbrel_cli, song, tmp_path, args, cause):
    assert_refused(timbrel_cli("follow", *args, cwd=tmp_path), cause)


def test_keys_move_the_follower():
    follower = Follower([f"{A}\n{B}\n{A}", B], 16000)
    operator = Operator(follower)

    def press(*keys):
        for key in keys:
            operator.press(key)
        return follower.song, follower.lit_line, follower.status

    assert press("down", "page down") == (0, 1, "waiting")
    assert press(" ", "up", "up") == (0, 0, "held")
    assert press(" ", "3", "\n") == (0, 2, "waiting")
    assert press("left", "right", "right") == (1, -1, "waiting")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.filterwarnings("ignore:.*forkpty")
def test_the_terminal_lights_words_and_obeys_keys(song, tmp_path):
    import pty

    song.audio = Recording(120).add(0, song.audio).audio
    song.save(tmp_path / "song.wav")
    arguments = [TIMBREL, "follow", str(tmp_path / "lyrics.txt"), str(tmp_path / "song.wav"), "--realtime"]
    child, terminal = pty.fork()
    if not child:
        os.execve(TIMBREL, arguments, {"TERM": "xterm"})

    def wait_for(text):
        shown, deadline = b"", time.monotonic() + 60
        while text not in shown:
            assert time.monotonic() < deadline, shown
            if select.select([terminal], [], [], 1)[0]:
                shown += os.read(terminal, 65536)

    try:
        wait_for(b"7;36mboats")
        os.write(terminal, b" ")
        wait_for(b"held")
        os.write(terminal, b"\x1b[B")
        wait_for(b"7;36mcarry")
        os.write(terminal, b"q")
        wait_for(b"\x1b[?1049l")
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    finally:
        os.close(terminal)
