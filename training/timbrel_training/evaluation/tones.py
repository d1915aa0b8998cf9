"""Scoring a model of instruments on single tones and on performances."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.formats.spans import spans_from_events
from timbrel.labels import NONE
from timbrel.recognize.model import Model
from timbrel_training.corpora.tones import Tone
from timbrel_training.evaluation.live import CHUNK_SECONDS, CLEAN, Conditions, hear, read_native
from timbrel_training.evaluation.scores import Confusion, Figure, Score, delay_figures
from timbrel_training.progress import track

PADDING = 0.5
SOUNDING = 1e-4  # of a performance's peak power: 40 dB down
ONSET = 0.05  # of a tone's peak


def score_tones(model: Model, tones: Sequence[Tone], conditions: Conditions = CLEAN) -> Score:
    """A tone, with 0.5 s on each side, is heard as the label other than `none` that holds longest."""
    tones = _known(model, tones)
    longest, first, delays = [], [], []
    for turn, tone in enumerate(track(tones, f"Scoring tones, {conditions}", len(tones))):
        clean, rate = read_native(tone.path)
        samples = conditions.apply(clean, rate, turn, PADDING)
        hearing = hear(model, samples, rate)
        held: Counter[str] = Counter()
        for span in spans_from_events(hearing.events, len(samples) / rate):
            held[span.label] += round(1000 * (span.end - span.start)) * (span.label != NONE)
        longest.append((tone.label, max(+held, key=held.__getitem__, default=NONE)))

        sizes = np.abs(np.append(clean, 0))
        onset = PADDING + int((sizes >= ONSET * sizes.max()).argmax()) / rate
        heard = zip(hearing.events, hearing.clocks, strict=True)
        answers = [(event.label, clock - onset) for event, clock in heard if event.label != NONE and clock > PADDING]
        first.append((tone.label, answers[0][0] if answers else NONE))
        delays += [delay for _, delay in answers[:1]]
    confusion = Confusion(longest)
    figures = [
        Figure("accuracy", "Right, averaged over classes", confusion.balanced_accuracy),
        Figure("first_accuracy", "First label right, averaged over classes", Confusion(first).balanced_accuracy),
        *delay_figures("First label after the onset", delays),
    ]
    return Score(f"{len(tones)} tones, {conditions}", figures, confusion)


def score_performances(model: Model, performances: Sequence[Tone], conditions: Conditions = CLEAN) -> Score:
    """Counts every 20 ms that is within 40 dB of a performance's peak."""
    performances = _known(model, performances)
    pairs = []
    for turn, played in enumerate(track(performances, f"Scoring performances, {conditions}", len(performances))):
        clean, rate = read_native(played.path)
        hearing = hear(model, conditions.apply(clean, rate, turn), rate)
        pairs += [(played.label, hearing.label_at(time)) for time in _sounding_times(clean, rate)]
    confusion = Confusion(pairs)
    figure = Figure(
        "accuracy", "Sounding time with the right label, averaged over classes", confusion.balanced_accuracy
    )
    return Score(f"{len(performances)} performances, {conditions}", [figure], confusion)


def _sounding_times(samples: Floats, sample_rate: int) -> list[float]:
    size = round(CHUNK_SECONDS * sample_rate)
    powers = samples[: len(samples) // size * size].reshape(-1, size).var(axis=1)
    return ((np.flatnonzero(powers > SOUNDING * powers.max(initial=0)) + 0.5) * size / sample_rate).tolist()


def _known(model: Model, tones: Sequence[Tone]) -> list[Tone]:
    labels = {label.casefold(): label for label in model.info.labels}
    known = [replace(tone, label=label) for tone in tones if (label := labels.get(tone.label.casefold()))]
    if not known:
        raise TimbrelError(f"no recording has one of the model's labels, which are {', '.join(model.info.labels)}")
    return known
