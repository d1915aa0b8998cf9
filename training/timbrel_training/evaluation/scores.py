"""Figures and confusion matrices, as data and as Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        texts = (" ".join(str(cell).split()).replace("|", "\\|").replace("<", "&lt;") for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


class Confusion:
    """How much of each true label was heard as each label."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self.rows: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for truth, heard in pairs:
            self.rows[truth][heard] += 1

    @property
    def total(self) -> int:
        return sum(row.total() for row in self.rows.values())

    @property
    def accuracy(self) -> float:
        return sum(row[truth] for truth, row in self.rows.items()) / max(self.total, 1)

    @property
    def balanced_accuracy(self) -> float:
        return sum(row[truth] / row.total() for truth, row in self.rows.items()) / max(len(self.rows), 1)

    def to_markdown(self) -> str:
        """A row for each true label: its share that was right, and what else it was most often heard as."""
        lines = []
        for truth, row in sorted(self.rows.items()):
            others = [f"{heard} {count / row.total():.0%}" for heard, count in row.most_common() if heard != truth]
            lines.append((truth, row.total(), f"{row[truth] / row.total():.0%}", ", ".join(others[:4])))
        return markdown_table(("Label", "Count", "Right", "Otherwise heard as"), lines)


class Figure(NamedTuple):
    key: str
    meaning: str
    value: float
    format: str = "{:.1%}"


def delay_figures(what: str, delays: Sequence[float]) -> list[Figure]:
    if not delays:
        return []
    median, late = np.percentile(delays, [50, 95]) * 1000
    return [
        Figure("delay_ms", f"{what}, median", float(median), "{:.0f} ms"),
        Figure("delay_95_ms", f"{what}, 95th percentile", float(late), "{:.0f} ms"),
    ]


@dataclass(frozen=True)
class Score:
    title: str
    figures: list[Figure]
    confusion: Confusion = field(default_factory=Confusion)

    def __getitem__(self, key: str) -> float:
        return {figure.key: figure.value for figure in self.figures}[key]

    def to_dict(self) -> dict[str, Any]:
        figures = {figure.key: figure.value for figure in self.figures}
        return {"title": self.title, **figures, "confusion": dict(self.confusion.rows)}

    def to_markdown(self, *, confusion: bool = True) -> str:
        rows = [(figure.meaning, figure.format.format(figure.value)) for figure in self.figures]
        table = markdown_table((self.title, ""), rows)
        return f"{table}\n\n{self.confusion.to_markdown()}" if confusion and self.confusion.rows else table
