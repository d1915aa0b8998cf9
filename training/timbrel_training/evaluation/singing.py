"""Scoring a model of phonemes on timed phones."""

from collections.abc import Sequence

import numpy as np

from timbrel.labels import NONE
from timbrel.recognize.model import Model
from timbrel_training.corpora.phones import PAPER_CLASSES
from timbrel_training.corpora.singing import Take
from timbrel_training.evaluation.live import CLEAN, Conditions, hear, read_native
from timbrel_training.evaluation.scores import Confusion, Figure, Score, delay_figures
from timbrel_training.progress import track

CLASSES = sorted(set(PAPER_CLASSES.values()))


def score_singing(model: Model, takes: Sequence[Take], conditions: Conditions = CLEAN) -> Score:
    """Each phone counts once, by the label in force at its midpoint."""
    members = np.array([[PAPER_CLASSES.get(label) == name for name in CLASSES] for label in model.info.labels])
    pairs, chosen, delays = [], [], []
    changes = 0
    for turn, take in enumerate(track(takes, f"Scoring singing, {conditions}", len(takes))):
        clean, rate = read_native(take.path)
        hearing = hear(model, conditions.apply(clean, rate, turn), rate)
        changes += sum(event.label != NONE for event in hearing.events)
        delays += [clock - event.time for event, clock in zip(hearing.events, hearing.clocks, strict=True)]
        for start, end, label in take.phones:
            middle = (start + end) / 2
            row = int(middle / model.info.step)
            if label != NONE and row < len(hearing.posteriors):
                pairs.append((label, hearing.label_at(middle)))
                if label in PAPER_CLASSES:
                    chosen.append((PAPER_CLASSES[label], CLASSES[(hearing.posteriors[row] @ members).argmax()]))
    confusion = Confusion(pairs)
    live = Confusion(
        (PAPER_CLASSES[true], PAPER_CLASSES.get(heard, NONE)) for true, heard in pairs if true in PAPER_CLASSES
    )
    figures = [
        Figure("accuracy", "Phone midpoints with the right live label", confusion.accuracy),
        Figure("paper_accuracy", "The paper's 15 classes, choosing among them as it does", Confusion(chosen).accuracy),
        Figure("paper_live_accuracy", "The same phones, by the live label, which may be any of 40", live.accuracy),
        Figure("labels_per_phone", "Labels given for each phone sung", changes / max(len(pairs), 1), "{:.2f}"),
        *delay_figures("A label comes out after its time", delays),
    ]
    return Score(f"{len(pairs)} phones in {len(takes)} takes, {conditions}", figures, confusion)
