"""Timing lyrics to a song."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import BinaryIO

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import FileSource, TooLongError
from timbrel.audio.samples import Downmixer, check_sample_rate
from timbrel.errors import TimbrelError
from timbrel.files import StrPath
from timbrel.lyrics.alignment import Alignment
from timbrel.lyrics.graph import build_graph
from timbrel.lyrics.hearing import Heard, hear_blocks, load_phoneme_model
from timbrel.lyrics.text import Lyrics, parse_lyrics, read_lyrics
from timbrel.lyrics.timing import align_posteriors
from timbrel.recognize.model import Model

DEFAULT_MODEL = "phonemes-align"
MAX_SECONDS = 4 * 3600
STEM_TOLERANCE_SECONDS = 2.0  # headers only estimate the length of some MP3 files
HEARING_SHARE = 0.95  # of the progress

Audio = StrPath | BinaryIO | Floats


def align(
    audio: Audio,
    lyrics: str | Lyrics | os.PathLike[str],
    language: str | None = None,
    *,
    model: StrPath | Model | None = None,
    sample_rate: int | None = None,
    vocals: Audio | None = None,
    pins: Mapping[int, float] | None = None,
    progress: Callable[[float], None] | None = None,
    threads: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> Alignment:
    """Time the lines, words, syllables and phones of `lyrics` in a song.

    `audio` is a path, an open binary file, or samples, `(n,)` or `(n, channels)`, at `sample_rate`. `vocals` is
    the song's vocal stem, which is then heard in its place. `pins` maps places in the result's `words` to the
    seconds at which they must start. `progress` is called with the share done, from 0 to 1.

    >>> align("song.mp3", "paper boats along the drain").save("song.lrc")  # doctest: +SKIP
    """
    if isinstance(audio, str) and "\n" in audio:
        raise TimbrelError("the audio looks like lyrics: give the song first, then its lyrics")
    parsed = as_lyrics(lyrics, language)
    build_graph(parsed)  # refuses what it must before the costly part
    report = progress or (lambda share: None)
    heard = hear(
        audio if vocals is None else vocals,
        model=model,
        sample_rate=sample_rate,
        progress=lambda share: report(HEARING_SHARE * share),
        threads=threads,
        max_seconds=max_seconds,
    )
    if vocals is not None:
        with _open(audio, sample_rate, max_seconds) as (blocks, rate, stated):
            if stated is None or abs(stated - heard.duration) > STEM_TOLERANCE_SECONDS:
                _check_stem(heard.duration, sum(map(len, blocks)) / rate)
    alignment = align_heard(heard, parsed, pins=pins)
    report(1.0)
    return replace(alignment, audio=os.fspath(audio)) if isinstance(audio, str | os.PathLike) else alignment


def hear(
    audio: Audio,
    *,
    model: StrPath | Model | None = None,
    sample_rate: int | None = None,
    progress: Callable[[float], None] | None = None,
    threads: int | None = None,
    max_seconds: float = MAX_SECONDS,
) -> Heard:
    """The costly half of `align`. Keep its result to try other lyrics or pins with `align_heard`."""
    with _open(audio, sample_rate, max_seconds) as (blocks, rate, duration):

        def on_piece(seconds: float) -> None:
            if progress and duration:
                progress(min(seconds / duration, 1.0))

        return hear_blocks(blocks, rate, load_phoneme_model(model or DEFAULT_MODEL), threads=threads, on_piece=on_piece)


def align_heard(
    heard: Heard, lyrics: str | Lyrics, language: str | None = None, *, pins: Mapping[int, float] | None = None
) -> Alignment:
    """The quick half of `align`."""
    info = heard.info
    return align_posteriors(
        heard.posteriors,
        info.priors,
        as_lyrics(lyrics, language),
        labels=info.labels,
        step=info.step,
        pins=pins,
        duration=heard.duration,
    )


def as_lyrics(lyrics: str | Lyrics | os.PathLike[str], language: str | None) -> Lyrics:
    if isinstance(lyrics, Lyrics):
        return lyrics
    if not isinstance(lyrics, str | os.PathLike):
        raise TimbrelError(f"the lyrics must be text, not {type(lyrics).__name__}")
    return parse_lyrics(lyrics, language) if isinstance(lyrics, str) else read_lyrics(lyrics, language)


@contextmanager
def _open(
    audio: Audio, sample_rate: int | None, max_seconds: float
) -> Iterator[tuple[Iterator[Floats], int, float | None]]:
    """Mono blocks, their sample rate, and the length in seconds if it is known beforehand."""
    if isinstance(audio, str | os.PathLike) or hasattr(audio, "read"):
        with FileSource(audio, max_seconds=max_seconds) as source:  # type: ignore[arg-type]
            yield iter(source), source.sample_rate, source.duration
        return
    if not isinstance(audio, np.ndarray) or not audio.ndim:
        raise TimbrelError(f"the audio must be a path, a binary file or an array, not {type(audio).__name__}")
    if sample_rate is None:
        raise TimbrelError("an array of samples needs its sample_rate")
    rate, mixer = check_sample_rate(sample_rate), Downmixer()
    if not len(audio):
        raise TimbrelError("the audio holds no samples")
    if len(audio) > max_seconds * rate:
        raise TooLongError(f"the audio is longer than the limit of {max_seconds / 60:g} minutes")
    yield (mixer.feed(audio[first : first + rate]) for first in range(0, len(audio), rate)), rate, len(audio) / rate


def _check_stem(stem: float, song: float) -> None:
    if abs(stem - song) > STEM_TOLERANCE_SECONDS:
        raise TimbrelError(f"the vocals last {stem:.0f} s but the song lasts {song:.0f} s: they are not its stem")
