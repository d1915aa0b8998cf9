"""Scoring a model of instruments on two at once, on changes of instrument, and on how far its events can be trusted."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel.labels import NONE
from timbrel.recognize.model import Model
from timbrel.timeline import lanes_from_events
from timbrel_training.augmentation import rms
from timbrel_training.corpora.tones import Tone
from timbrel_training.evaluation.live import CLEAN, Conditions, hear
from timbrel_training.evaluation.scores import Figure, Score, delay_figures
from timbrel_training.progress import track

RATE = 48000
EXCERPT = 3 * RATE
PAIRS = 120  # at least; every ordered pair of classes comes equally often
NAMED = 1 / 3  # of a mix's time
PROMPT = 0.7  # seconds
CONFIDENCE_BINS = 5


def _by_label(model: Model, recordings: Sequence[Tone]) -> dict[str, list[Tone]]:
    classes: dict[str, list[Tone]] = {}
    for recording in recordings:
        if recording.label in model.info.labels and recording.label != NONE:
            classes.setdefault(recording.label, []).append(recording)
    if len(classes) < 2:
        raise TimbrelError(f"the recordings need two of the model's labels, which are {', '.join(model.info.labels)}")
    return classes


def _pairs(model: Model, recordings: Sequence[Tone], title: str) -> Iterator[tuple[list[str], list[Floats]]]:
    """Two labels, and an equally loud excerpt of each. The draw is always the same."""
    classes, rng = _by_label(model, recordings), np.random.default_rng(0)

    def excerpt(label: str) -> Floats:
        samples = read_audio(classes[label][rng.integers(len(classes[label]))].path, RATE)
        samples = samples[rng.integers(max(1, len(samples) - EXCERPT)) :][:EXCERPT]
        return samples * np.float32(0.05 / max(rms(samples), 1e-9))

    orders = list(permutations(sorted(classes), 2))
    orders *= -(-PAIRS // len(orders))
    for labels in track(orders, title, len(orders)):
        yield list(labels), [excerpt(label) for label in labels]


def score_mixes(model: Model, recordings: Sequence[Tone], conditions: Conditions = CLEAN) -> Score:
    """Two recordings at once, for as long as both last. The answer is an event's label together with its `also`."""
    named, timed = [], []
    for turn, (labels, parts) in enumerate(_pairs(model, recordings, f"Scoring mixes, {conditions}")):
        length = min(map(len, parts))
        events = hear(model, conditions.apply(parts[0][:length] + parts[1][:length], RATE, turn), RATE).events
        heard: Counter[str] = Counter()
        for start, end, label in lanes_from_events(events, length / RATE):
            heard[label] += round((end - start) * RATE) * (label != NONE)
        names = {label for label, count in heard.items() if count >= NAMED * length}
        named.append((len(names.intersection(labels)), len(names)))
        timed.append((sum(heard[label] for label in labels) / length, heard.total() / length))
    (right, given), (right_time, given_time) = np.mean(named, 0), np.mean(timed, 0)
    figures = [
        Figure("f1", "F1 of the labels heard for a third of a mix or more", 2 * right / (given + 2), "{:.2f}"),
        Figure("precision", "Of those labels, right", right / max(given, 1e-9)),
        Figure("recall", "Of the instruments, named", right / 2),
        Figure("time_f1", "F1 moment by moment", 2 * right_time / (given_time + 2), "{:.2f}"),
    ]
    return Score(f"{len(named)} mixes of two, {conditions}", figures)


def score_switches(model: Model, recordings: Sequence[Tone], conditions: Conditions = CLEAN) -> Score:
    """One recording cut straight to another. The clock is the audio fed when the new label first comes out."""
    delays = []
    for turn, (labels, parts) in enumerate(_pairs(model, recordings, f"Scoring changes, {conditions}")):
        hearing, change = hear(model, conditions.apply(np.concatenate(parts), RATE, turn), RATE), len(parts[0]) / RATE
        answers = zip(hearing.events, hearing.clocks, strict=True)
        times = (clock - change for event, clock in answers if event.label == labels[1] and clock > change)
        delays.append(next(times, np.inf))
    figures = [
        Figure("prompt", f"New label out within {PROMPT:g} s", float(np.mean(np.less_equal(delays, PROMPT)))),
        Figure("found", "New label out at all", float(np.isfinite(delays).mean())),
        *delay_figures("Its delay", [delay for delay in delays if delay < np.inf]),
    ]
    return Score(f"{len(delays)} changes of instrument, {conditions}", figures)


def score_trust(model: Model, recordings: Sequence[Tone], conditions: Conditions = CLEAN) -> Score:
    """On solo recordings: whether confidence means what it says, and how often the answer wavers."""
    classes = _by_label(model, recordings)
    solos = [solo for own in classes.values() for solo in own]
    answers, seconds, crowded, changes = [], 0.0, 0.0, 0
    for turn, solo in enumerate(track(solos, f"Scoring confidence, {conditions}", len(solos))):
        samples = read_audio(solo.path, RATE)
        events, end = hear(model, conditions.apply(samples, RATE, turn), RATE).events, len(samples) / RATE
        heard = [event for event in events if event.label != NONE]
        fresh = [
            now for before, now in zip([None, *heard], heard, strict=False) if not before or before.label != now.label
        ]
        answers += [(event.confidence, event.label == solo.label, 1 / len(classes[solo.label])) for event in fresh]
        seconds, changes = seconds + end, changes + len(fresh[1:])
        crowded += np.diff([*(event.time for event in events), end]) @ [bool(event.also) for event in events]
    confidence, right, weight = np.reshape(answers, (-1, 3)).T
    bins = np.minimum(confidence * CONFIDENCE_BINS, CONFIDENCE_BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, (confidence - right) * weight)).sum() / max(weight.sum(), 1e-9)
    figures = [
        Figure("calibration_error", "Gap between confidence and accuracy (expected calibration error)", error),
        Figure("changes_per_minute", "Changes of instrument a minute", 60 * changes / seconds, "{:.1f}"),
        Figure("crowded", "Time with anything in `also`", crowded / seconds),
    ]
    return Score(f"{len(solos)} solo recordings, {conditions}", figures)
