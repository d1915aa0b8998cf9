"""Each model's job through the library, the cold command and the daemon, beside its floor; and each feature group.

    python tests/benchmarks/interfaces.py SONG_FOLDER [jobs] [hour] [groups]

The song is repeated or cut to each length, as 44.1 kHz FLAC. The floor is decoding plus the time inside onnxruntime.
"""

import argparse
import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import soundfile
from align_speed import measure

import timbrel
from support.daemon import finish, running_daemon
from support.toy_models import s16le
from timbrel.audio.file import FileSource, read_audio
from timbrel.features.extractor import extract
from timbrel.features.registry import GROUPS, group_class
from timbrel.features.tone import ToneGroup
from timbrel.recognize.model import load_model
from timbrel_training.corpora.songs import read_songs
from timbrel_training.evaluation.scores import markdown_table

RATE = 44100
LISTENERS = ("instruments", "instruments-svm", "piano-guitar", "phonemes", "phonemes-svm")
JOBS = [*(("listen", model) for model in LISTENERS), ("follow", "phonemes"), ("align", "phonemes-align")]


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def write_input(song, seconds, folder):
    """The audio and lyrics files. The shortest is the start of the singing."""
    audio, lyrics = read_audio(song.audio, RATE).clip(-1, 1), song.lyrics
    if seconds * RATE < len(audio):
        first = max(song.starts[0] - 0.1, 0)
        audio = audio[round(first * RATE) :][: seconds * RATE]
        lyrics = " ".join(lyrics.split()[: np.searchsorted(song.starts, first + seconds)])
    else:
        times = seconds * RATE // len(audio)
        audio, lyrics = np.pad(np.tile(audio, times), (0, seconds * RATE % len(audio))), f"{lyrics}\n" * times
    soundfile.write(folder / "song.flac", audio, RATE)
    (folder / "lyrics.txt").write_text(lyrics, encoding="utf-8")
    return folder / "song.flac", folder / "lyrics.txt"


def through_library(job, name, audio, lyrics):
    """Its seconds, and those of them inside onnxruntime."""
    model, inside = load_model(name), []
    run = model.run

    def timed_run(*arguments):
        start = time.perf_counter()
        result = run(*arguments)
        inside.append(time.perf_counter() - start)
        return result

    def work():
        if job == "align":
            return timbrel.align(audio, lyrics, model=model, threads=1)
        text = lyrics.read_text(encoding="utf-8")
        hearer = timbrel.Follower(text, RATE, model=model) if job == "follow" else timbrel.Recognizer(model, RATE)
        return [*map(hearer.feed, FileSource(audio)), hearer.flush()]

    model.run = timed_run
    seconds = seconds_of(work)
    del model.run
    return seconds, sum(inside)


def through_command(job, name, audio, lyrics):
    """Its seconds and megabytes."""
    words = {"listen": [audio, "--json"], "follow": [lyrics, audio, "--json"], "align": [audio, lyrics]}[job]
    seconds, _, megabytes = measure(job, *words, "--model", name)
    return seconds, megabytes


def through_daemon(daemon, job, name, audio, lyrics):
    text = lyrics.read_text(encoding="utf-8")
    if job == "align":
        return seconds_of(lambda: daemon.align(audio.read_bytes(), text, "song.flac").raise_for_status())
    data = s16le(read_audio(audio, RATE))
    opening = {"lyrics": text} if job == "follow" else {"model": name}

    def stream():
        with daemon.stream(sample_rate=RATE, **opening) as client:
            assert all(event["type"] != "error" for event in finish(client, data, 2 * RATE))

    return seconds_of(stream)


def jobs(song, folder):
    rows = []
    with running_daemon() as daemon:
        # The first turn opens the models, as a running program has already done.
        for seconds, length in ((1, None), (1, "1 s"), (240, "4 min")):
            files = write_input(song, seconds, folder)
            decoding = seconds_of(partial(list, FileSource(files[0])))
            for job in JOBS:
                library, model = through_library(*job, *files)
                served = through_daemon(daemon, *job, *files)
                if length:
                    times = (decoding + model, library, through_command(*job, *files)[0], served)
                    cells = [f"{part:.3f} s" if part < 0.1 else f"{part:.2f} s" for part in times]
                    rows.append(("{}, `{}`".format(*job), length, *cells, f"{library / times[0]:.1f}"))
    header = ("Job", "Audio", "Floor", "Library", "Cold command", "Daemon", "Library over floor")
    return markdown_table(header, rows)


def hour(song, folder):
    files = write_input(song, 3600, folder)
    rows = [("{}, `{}`".format(*job), *through_command(*job, *files)) for job in JOBS]
    cells = [(job, f"{seconds:.0f} s", f"{megabytes:.0f} MB") for job, seconds, megabytes in rows]
    return markdown_table(("An hour of audio", "Cold command", "Peak memory"), cells)


def groups(song, _folder):
    audio, rows = read_audio(song.audio, RATE)[20 * RATE : 30 * RATE], []
    for name in GROUPS:
        kind = group_class(name)
        of_tones = issubclass(kind, ToneGroup)
        work = partial(extract, audio, RATE, [name], step=kind.window / kind.sample_rate if of_tones else 0.02)
        if not name.endswith(("-mr", "-alsd")) and not name.startswith("waveform"):
            speed = len(audio) / RATE / min(seconds_of(work) for _ in range(2))
            rows.append((f"`{name}`", "tones" if of_tones else "20 ms frames", f"{speed:,.0f}"))
    return markdown_table(("Feature group", "Describes", "Times real time"), rows)


if __name__ == "__main__":
    tables = {"jobs": jobs, "hour": hour, "groups": groups}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("song", type=Path)
    parser.add_argument("tables", nargs="*", default=list(tables))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for table in arguments.tables:
            print(tables[table](read_songs(arguments.song)[0], Path(scratch)), end="\n\n", flush=True)
