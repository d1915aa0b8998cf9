"""Training a model of tones."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from timbrel.errors import TimbrelError
from timbrel.features.onsets import STEP
from timbrel.features.registry import group_class
from timbrel.features.tone import TONE_RATE, TONE_SAMPLES
from timbrel.files import StrPath, check_output
from timbrel.labels import INSTRUMENT_LABELS, NONE
from timbrel.recognize.metadata import ModelInfo
from timbrel_training.augmentation import Augmenter
from timbrel_training.corpora.index import DEV, TRAIN, in_split
from timbrel_training.corpora.tones import Tone
from timbrel_training.evaluation.scores import markdown_table
from timbrel_training.evaluation.tones import score_tones
from timbrel_training.svm.fitting import Design, fit_svm
from timbrel_training.svm.projection import relevance_projection
from timbrel_training.svm.publishing import Trained, publish
from timbrel_training.svm.recipe import Recipe
from timbrel_training.svm.tone_examples import lone_source_labels, tone_examples

GROUPS = ("tone-mfcc", "partials")
FEWEST_RECORDINGS = 3  # one for each fold
MOST_CLASSES = 100
VERSIONS = 5000  # by default, copies bring the recordings up to about this many
AXES = 64


def train_instruments(tones: Sequence[Tone], output: StrPath, recipe: Recipe | None = None) -> Trained:
    """Learn from the `train` split, and write the model and its card. The label `none` is added."""
    recipe = recipe or Recipe()
    check_output(output, inputs=[tone.path for tone in tones])
    groups = recipe.groups or GROUPS
    for name in groups:
        if (group_class(name).sample_rate, group_class(name).window) != (TONE_RATE, TONE_SAMPLES):
            raise TimbrelError(f"the feature group {name} describes short frames, not tones")
    train = in_split(tones, TRAIN)
    labels = _labels(train)
    copies = min(max(VERSIONS // len(train), 1), 20) if recipe.copies is None else recipe.copies
    augmenter = Augmenter(recipe.rooms, recipe.noises)
    examples = tone_examples(train, labels, groups, augmenter, copies=copies, seed=recipe.seed, jobs=recipe.jobs)
    counts = np.bincount(examples.classes, minlength=len(labels))
    if not counts.all():
        raise TimbrelError(f"the recordings of {labels[counts.argmin()]!r} are all silent")

    design = Design(
        project=lambda some: relevance_projection(some.rows, some.classes, AXES),
        max_rows=recipe.max_rows or 10_000,
        max_vectors=recipe.max_vectors or 8000,
        passes=recipe.passes or 10,
    )
    fit = fit_svm(examples, design, np.random.default_rng(recipe.seed))
    info = ModelInfo(
        task="instruments",
        labels=labels,
        priors=(counts / counts.sum()).round(6).tolist(),
        groups=list(groups),
        step=STEP,
        decoder={"kind": "vote"},
        summary=recipe.summary or f"An RBF SVM that tells {len(labels) - 1} kinds of tone apart.",
        framing="onset",
    )
    dev = [tone for tone in in_split(tones, DEV) if tone.label in labels]
    return publish(
        *(fit, info, examples, output, recipe),
        data=_describe(train, labels),
        score_dev=(lambda model, conditions: score_tones(model, dev, conditions)) if dev else None,
    )


def _labels(train: Sequence[Tone]) -> list[str]:
    counts = Counter(tone.label for tone in train if tone.label != NONE)
    if len(counts) < 2:
        raise TimbrelError(f"training needs two classes or more in the train split, which has {len(counts)}")
    if len(counts) > MOST_CLASSES:
        raise TimbrelError(f"the recordings have {len(counts)} classes, and the limit is {MOST_CLASSES}")
    label, count = counts.most_common()[-1]
    if count < FEWEST_RECORDINGS:
        raise TimbrelError(f"the class {label!r} has too few recordings: {count}, and each needs {FEWEST_RECORDINGS}")
    usual = [label for label in INSTRUMENT_LABELS if label in counts]
    return [*usual, *sorted(counts.keys() - set(usual)), NONE]


def _describe(train: Sequence[Tone], labels: Sequence[str]) -> str:
    sources = {label: [tone.source for tone in train if tone.label == label] for label in labels}
    rows = [(label, len(each), len(set(each))) for label, each in sources.items() if each]
    table = markdown_table(("Class", "Recordings", "Sources"), rows)
    if lone := lone_source_labels(train):
        names = ", ".join(sorted(lone))
        return f"{table}\n\nValidation is too kind to classes with one source, which it splits by file: {names}."
    return table
