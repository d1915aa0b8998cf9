"""The last steps of training, which both tasks share: the checked export and the card."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from timbrel.files import StrPath
from timbrel.recognize.metadata import ModelInfo
from timbrel.recognize.model import Model
from timbrel_training.cards import write_card
from timbrel_training.evaluation.live import Conditions
from timbrel_training.evaluation.scores import Confusion, Score, markdown_table
from timbrel_training.svm.examples import Examples
from timbrel_training.svm.export import export_svm
from timbrel_training.svm.fitting import Fit
from timbrel_training.svm.recipe import Recipe

CHECK_ROWS = 500


@dataclass(frozen=True)
class Trained:
    model: Path
    card: Path
    validation: Confusion  # of single augmented rows, from sources or songs that a trial model had not seen
    scores: list[Score]  # of the dev split, by the live path
    sections: dict[str, str]  # of the card


def publish(
    fit: Fit,
    info: ModelInfo,
    examples: Examples,
    output: StrPath,
    recipe: Recipe,
    *,
    data: str,
    score_dev: Callable[[Model, Conditions], Score] | None,
) -> Trained:
    """`data` describes the recordings, for the card."""
    rows = examples.rows[:: max(1, len(examples) // CHECK_ROWS)]
    expected = np.zeros((len(rows), len(info.labels)))
    expected[:, fit.expansion.classes] = fit.reference(rows)
    gap = export_svm(fit.expansion.widened(len(info.labels)), info, output, rows, expected)
    model = Model(Path(output))
    scores = [score_dev(model, conditions) for conditions in recipe.trials] if score_dev else []
    names = info.labels
    validation = Confusion((names[true], names[heard]) for true, heard in zip(fit.held_out, fit.predicted, strict=True))

    svm, kept = fit.svm.svm, len(fit.expansion.vectors)
    refit = f", reduced to {kept:,} and refitted on all rows" if kept < len(svm.support_) else ""
    facts = [
        ("Rows, with augmented copies", f"{fit.rows:,} of {rows.shape[1]} values"),
        ("Axes after the projection", fit.expansion.vectors.shape[1]),
        ("RBF SVM", f"{svm.shape_fit_[0]:,} rows, cost {svm.C:.3g}, gamma {svm.gamma:.3g}"),
        ("Support vectors", f"{len(svm.support_):,}{refit}"),
        ("Largest gap between the file's probabilities and scikit-learn's", f"{gap:.1g}"),
    ]
    tables = [score.to_markdown(confusion=not index) for index, score in enumerate(scores)]
    sections = {
        "Accuracy": "\n\n".join(["On the dev split, by the live path in 20 ms chunks.", *tables]) if scores else "",
        "Validation": (
            "A smaller trial model learnt without about a third of the sources or songs. On single augmented rows of "
            f"those, unsmoothed, it was right {validation.accuracy:.1%} of the time, or "
            f"{validation.balanced_accuracy:.1%} averaged over classes. The same folds tuned the cost and gamma."
            + ("" if scores else f"\n\n{validation.to_markdown()}")
        ),
        "Training": f"{data}\n\n{markdown_table(('Fit', ''), facts)}",
    }
    return Trained(Path(output), write_card(output, sections), validation, scores, sections)
