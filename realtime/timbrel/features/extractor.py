"""From samples to rows of features, one row a step. Streams, files and training all come through here."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.resample import Resampler
from timbrel.features.framing import Framer, strided_frames
from timbrel.features.group import FeatureGroup, SpectrumGroup
from timbrel.features.registry import group_class


def step_groups(groups: Sequence[FeatureGroup], frames: Floats) -> Floats:
    """The groups' values side by side, for frames that suit them all. A shared spectrum is computed once."""
    if len(groups) == 1:
        return groups[0].step(frames)
    spectra: dict[Callable[[Floats], Floats], Floats] = {}
    values = []
    for group in groups:
        if isinstance(group, SpectrumGroup):
            if group.spectrum not in spectra:
                spectra[group.spectrum] = group.spectrum(frames)
            values.append(group.from_spectrum(spectra[group.spectrum]))
        else:
            values.append(group.step(frames))
    return np.concatenate(values, axis=1)


class _Branch:
    """Neighbouring groups that share a sample rate and a window, and so their frames."""

    def __init__(self, kinds: list[type[FeatureGroup]], sample_rate: int, step: float, seed: int) -> None:
        rate = kinds[0].sample_rate
        self.framer = Framer(kinds[0].window, round(step * rate))
        self.groups = [kind(self.framer.hop, seed) for kind in kinds]
        self.resampler = Resampler(sample_rate, rate) if rate != sample_rate else None
        self.no_rows: Floats = np.empty((0, sum(kind.width for kind in kinds)), np.float32)
        self.waiting = self.no_rows

    def feed(self, samples: Floats) -> Floats:
        return self._rows(self.resampler.feed(samples) if self.resampler else samples)

    def flush(self, rows: int) -> Floats:
        """At least `rows` more rows, from the resampler's tail and then silence."""
        silence = np.zeros(rows * self.framer.hop + self.framer.window, np.float32)
        return self._rows(np.concatenate((self.resampler.flush(), silence)) if self.resampler else silence)

    def _rows(self, samples: Floats) -> Floats:
        frames = self.framer.feed(samples)
        return step_groups(self.groups, frames) if len(frames) else self.no_rows


class Extractor:
    """Row i holds the named groups, side by side, for the time from i*step to (i+1)*step.

    With `context`, the values of that many earlier steps come first, oldest first; before the start they are zeros.
    """

    def __init__(self, groups: Sequence[str], sample_rate: int, step: float, seed: int = 0, context: int = 0) -> None:
        runs: list[list[type[FeatureGroup]]] = []
        for name in groups:
            kind = group_class(name)
            if (sample_rate * step).is_integer():
                kind = kind.for_rate(sample_rate)
            if runs and (runs[-1][0].sample_rate, runs[-1][0].window) == (kind.sample_rate, kind.window):
                runs[-1].append(kind)
            else:
                runs.append([kind])
        self._branches = [_Branch(run, sample_rate, step, seed) for run in runs]
        self._samples_per_row = sample_rate * step
        self._context = context
        self._earlier = np.zeros(context * sum(kind.width for run in runs for kind in run), np.float32)
        self._samples = 0
        self._rows = 0

    def feed(self, samples: Floats) -> Floats:
        """The float32 rows `(n, width)` that these mono float32 samples complete."""
        self._samples += len(samples)
        if len(self._branches) == 1:
            rows = self._branches[0].feed(samples)
        else:
            rows = self._join([branch.feed(samples) for branch in self._branches])
        self._rows += len(rows)
        return self._with_context(rows) if self._context else rows

    def flush(self, extra: int = 0) -> Floats:
        """The rows up to the end of the audio, and `extra` rows of the silence after it."""
        missing = max(0, math.ceil(round(self._samples / self._samples_per_row, 6)) - self._rows) + extra
        return self._with_context(self._join([branch.flush(missing) for branch in self._branches])[:missing])

    def _with_context(self, rows: Floats) -> Floats:
        count, width = rows.shape
        values = np.concatenate((self._earlier, rows.ravel()))
        self._earlier = values[count * width :]
        return strided_frames(values, count, (self._context + 1) * width, width)

    def _join(self, parts: list[Floats]) -> Floats:
        parts = [np.concatenate((branch.waiting, part)) for branch, part in zip(self._branches, parts, strict=True)]
        ready = min(map(len, parts))
        for branch, part in zip(self._branches, parts, strict=True):
            branch.waiting = part[ready:]
        return np.concatenate([part[:ready] for part in parts], axis=1)


def extract(
    samples: Floats, sample_rate: int, groups: Sequence[str], *, step: float = 0.02, seed: int = 0, context: int = 0
) -> Floats:
    """All the rows of a whole mono recording."""
    extractor = Extractor(groups, sample_rate, step, seed, context)
    samples = np.asarray(samples, np.float32)
    block = 4 * sample_rate
    parts = [extractor.feed(samples[start : start + block]) for start in range(0, len(samples), block)]
    return np.concatenate([*parts, extractor.flush()])
