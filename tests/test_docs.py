"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
import soundfile

from support.command import TIMBREL
from support.posteriors import A, B
from support.singer import RATE, Recording, chords, held, solo
from timbrel.cli.main import timbrel

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CARDS = sorted((ROOT / "models").rglob("*.md"))
# These examples wait for a microphone, a client or a corpus. Their own tests run them; here they are only parsed.
UNATTENDED = re.compile(r"timbrel (demo|models|convert|align song\.|(listen|follow lyrics\.txt) \w+\.(mp3|wav))")


def name(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    lines = [line.partition(" #")[0].strip() for block in blocks(page, "sh") for line in block.splitlines()]
    cells = re.findall(r"\| `(timbrel [^`]+)` \|", page.read_text(encoding="utf-8"))
    return [line for line in lines + cells if line.startswith("timbrel ")]


@pytest.fixture
def folder(tmp_path):
    """The files that the examples name."""
    song = Recording(10).sing(1, A).sing(5.5, B).audio
    sounds = dict.fromkeys(("song.mp3", "vocals.wav", "take.wav"), song)
    sounds |= dict.fromkeys(("backing.wav", "concert.mp3", "duet.wav", "horn1.wav", "horn2.wav"), chords(10) + solo(10))
    for file, audio in (sounds | {"oboe.wav": held("home", 6)}).items():
        soundfile.write(tmp_path / file, audio, RATE)
    for file in ("lyrics.txt", "song.txt"):
        (tmp_path / file).write_text(f"{A}\n{B}\n")
    return tmp_path


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name)
def test_python_examples_run(page, folder):
    given = "import timbrel.audio.file\nsamples = timbrel.audio.file.read_audio('song.mp3', 48000)\n"
    code = given + "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("line", [line for page in PAGES for line in commands(page)])
def test_commands_have_the_options_that_the_docs_give_them(line):
    command, words = timbrel, shlex.split(line.partition(" < ")[0])[1:]
    while isinstance(command, click.Group):
        command = command.get_command(click.Context(command), words.pop(0))
    _, unused, _ = command.make_parser(click.Context(command)).parse_args(words)
    assert unused == []


@pytest.mark.needs("espeak-ng", "ffmpeg")
@pytest.mark.parametrize("page", [page for page in PAGES if any(map(UNATTENDED.match, commands(page)))], ids=name)
def test_commands_on_files_run(page, folder):
    from PIL import Image

    Image.new("RGB", (64, 36)).save(folder / "cover.jpg")
    lines = [line for line in commands(page) if UNATTENDED.match(line) and not re.search("--realtime|mine", line)]
    for line in ["timbrel align song.mp3 lyrics.txt -o song.json", *lines]:
        shell = shlex.quote(TIMBREL) + line.removeprefix("timbrel")
        done = subprocess.run(shell, shell=True, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, (line, done.stderr)


@pytest.mark.parametrize("page", PAGES + CARDS, ids=name)
def test_links_lead_to_files_and_headings(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
