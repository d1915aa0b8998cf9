"""A whole recording through a phoneme model, on several cores while it is still being decoded."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.files import StrPath
from timbrel.labels import NONE, PHONES
from timbrel.recognize.metadata import ModelInfo
from timbrel.recognize.model import Model, load_model
from timbrel.recognize.posteriors import PosteriorStream

MOST_THREADS = 4  # by default: each holds a network's activations, and decoding cannot feed many more

# A streaming model hears the recording in pieces too, each from a little before its start.
STREAMING_PIECE_SECONDS = 40
STREAMING_BEFORE_SECONDS = 3
STREAMING_AFTER_SECONDS = 0.2


@dataclass(frozen=True)
class Heard:
    """A model's posteriors for a whole recording, which lasts `duration` seconds."""

    posteriors: Floats
    info: ModelInfo
    duration: float


def load_phoneme_model(model: StrPath | Model) -> Model:
    loaded = load_model(model)
    labels = set(loaded.info.labels)
    if loaded.info.task != "phonemes" or NONE not in labels or labels.isdisjoint(PHONES):
        name = loaded.path if isinstance(model, Model) else model
        raise TimbrelError(f"{name} does not hear ARPAbet phonemes, so it cannot place lyrics; try `phonemes`")
    return loaded


def hear_blocks(
    blocks: Iterable[Floats],
    sample_rate: int,
    model: Model,
    *,
    threads: int | None = None,
    on_piece: Callable[[float], None] = lambda seconds: None,
) -> Heard:
    """Run mono `blocks` through `model`. The result is the same for any number of threads."""
    threads = threads or min(os.process_cpu_count() or 1, MOST_THREADS)
    parts: list[Floats] = []
    running: deque[Future[Floats]] = deque()
    samples = 0

    def counted() -> Iterator[Floats]:
        nonlocal samples
        for block in blocks:
            samples += len(block)
            yield block

    def run(piece: Floats, kept: slice) -> Floats:
        stream = PosteriorStream(model, sample_rate)
        return np.concatenate([stream.feed(piece), stream.flush()])[kept]

    def collect() -> None:
        parts.append(running.popleft().result())
        on_piece(sum(map(len, parts)) * model.info.step)

    pool = ThreadPoolExecutor(threads)
    try:
        for piece, kept in _pieces(counted(), sample_rate, model.info):
            running.append(pool.submit(run, piece, kept))
            if len(running) > threads + 1:
                collect()
        while running:
            collect()
    finally:
        pool.shutdown(cancel_futures=True)
    return Heard(np.concatenate(parts), model.info, samples / sample_rate)


def _pieces(blocks: Iterable[Floats], sample_rate: int, info: ModelInfo) -> Iterator[tuple[Floats, slice]]:
    """Overlapping pieces of the audio, each with the rows of its posteriors that are more than context."""
    size = info.window or round(STREAMING_PIECE_SECONDS / info.step)
    before = info.margin if info.window else round(STREAMING_BEFORE_SECONDS / info.step)
    after = info.margin if info.window else round(STREAMING_AFTER_SECONDS / info.step)

    def sample_at(frame: int) -> int:
        return round(frame * info.step * sample_rate)

    held: list[Floats] = [np.empty(0, np.float32)]
    first = arrived = 0  # the frame at which `held` starts, and the samples so far
    for block in blocks:
        held.append(block)
        arrived += len(block)
        while arrived > sample_at(first + size):
            audio = held[0] if len(held) == 1 else np.concatenate(held)
            yield audio[: sample_at(first + size) - sample_at(first)], slice(before if first else 0, size - after)
            following = first + size - before - after
            held, first = [audio[sample_at(following) - sample_at(first) :]], following
    yield np.concatenate(held), slice(before if first else 0, None)
