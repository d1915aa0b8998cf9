"""Training a model of phonemes."""

from collections.abc import Sequence

import numpy as np

from timbrel.errors import TimbrelError
from timbrel.features.registry import group_class
from timbrel.features.tone import TONE_SAMPLES
from timbrel.files import StrPath, check_output
from timbrel.labels import NONE, PHONE_LABELS
from timbrel.recognize.metadata import ModelInfo
from timbrel_training.augmentation import Augmenter
from timbrel_training.corpora.index import DEV, TRAIN, in_split
from timbrel_training.corpora.singing import Take
from timbrel_training.evaluation.singing import score_singing
from timbrel_training.svm.fitting import Design, fit_svm
from timbrel_training.svm.phone_examples import CONTEXT, LOOKAHEAD, STEP, phone_examples
from timbrel_training.svm.projection import discriminant_projection
from timbrel_training.svm.publishing import Trained, publish
from timbrel_training.svm.recipe import Recipe
from timbrel_training.svm.transitions import hmm_settings

GROUPS = ("voice-mfcc",)
FEWEST_TAKES = 2
PHONE_VERSIONS = 120_000  # by default, copies bring the phones up to about this many
AXES = 46


def train_phonemes(takes: Sequence[Take], output: StrPath, recipe: Recipe | None = None) -> Trained:
    """Learn from the `train` split, and write the model and its card. A phone that is never sung is never heard."""
    recipe = recipe or Recipe()
    check_output(output, inputs=[take.path for take in takes])
    groups = recipe.groups or GROUPS
    for name in groups:
        if group_class(name).window == TONE_SAMPLES:
            raise TimbrelError(f"the feature group {name} describes whole tones, not short frames")
    train = in_split(takes, TRAIN)
    phones = sum(span.label != NONE for take in train for span in take.phones)
    if len(train) < FEWEST_TAKES or not phones:
        raise TimbrelError(f"training needs {FEWEST_TAKES} files or more with phones in the train split")
    copies = min(max(PHONE_VERSIONS // phones, 1), 40) if recipe.copies is None else recipe.copies
    augmenter = Augmenter(recipe.rooms, recipe.noises, semitones=3.0, room_share=0.3, weakest_direct=-3.0)
    examples = phone_examples(train, groups, augmenter, copies=copies, seed=recipe.seed, jobs=recipe.jobs)

    design = Design(
        project=lambda some: discriminant_projection(some.rows, some.kinds, AXES),
        max_rows=recipe.max_rows or 3000,
        max_vectors=recipe.max_vectors or 768,
        passes=recipe.passes or 10,
    )
    fit = fit_svm(examples, design, np.random.default_rng(recipe.seed))
    counts = np.bincount(examples.classes, minlength=len(PHONE_LABELS))
    info = ModelInfo(
        task="phonemes",
        labels=list(PHONE_LABELS),
        # A prior near 0 would blow up the posterior of a phone that was never sung.
        priors=np.maximum(counts / counts.sum(), 1e-3).round(6).tolist(),
        groups=list(groups),
        step=STEP,
        lookahead=LOOKAHEAD,
        context=CONTEXT,
        decoder=hmm_settings(train),
        summary=recipe.summary or "An RBF SVM that names the phoneme being sung, every 20 ms.",
    )
    data = f"{phones:,} phones in {len(train):,} files."
    if unsung := [label for label, count in zip(PHONE_LABELS, counts, strict=True) if not count]:
        data += f" It never says {' '.join(unsung)}, of which it had no examples."
    dev = in_split(takes, DEV)
    return publish(
        *(fit, info, examples, output, recipe),
        data=data,
        score_dev=(lambda model, conditions: score_singing(model, dev, conditions)) if dev else None,
    )
