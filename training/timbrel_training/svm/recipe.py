"""The choices that a training run leaves open."""

from dataclasses import dataclass
from pathlib import Path

from timbrel_training.evaluation.live import CLEAN, Conditions


@dataclass(frozen=True)
class Recipe:
    """`None` takes the task's default."""

    groups: tuple[str, ...] | None = None
    copies: int | None = None  # augmented versions of a recording, on average
    max_rows: int | None = None  # for the SVM itself; all the rows calibrate or refit it
    max_vectors: int | None = None
    passes: float | None = None  # over all the rows, when refitting an SVM that has too many vectors
    rooms: tuple[Path, ...] = ()
    noises: tuple[Path, ...] = ()
    trials: tuple[Conditions, ...] = (CLEAN,)  # under which the card scores the dev split, if there is one
    jobs: int = -1
    seed: int = 0
    summary: str = ""
