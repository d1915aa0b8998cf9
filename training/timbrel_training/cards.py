"""Model cards: what a model is, what it learnt from, and how well it does."""

from collections.abc import Mapping
from pathlib import Path

from timbrel.files import StrPath, write_text
from timbrel.recognize.model import CARD_FILE, MODEL_FILE, Model
from timbrel_training.evaluation.scores import markdown_table


def card_path(model: StrPath) -> Path:
    """`NAME.card.md` beside `NAME.onnx`, or `CARD.md` beside a `model.onnx` that has a folder to itself."""
    model = Path(model)
    return model.with_name(CARD_FILE if model.name == MODEL_FILE else f"{model.stem}.card.md")


def write_card(model: StrPath, sections: Mapping[str, str]) -> Path:
    """The facts that the model file holds, then each section's Markdown under its heading."""
    model = Path(model).absolute()
    info = Model(model).info
    facts = [
        ("Labels", " ".join(info.labels)),
        ("Feature groups", ", ".join(info.groups)),
        ("Size", f"{model.stat().st_size / 1e6:.2f} MB"),
    ]
    parts = [f"# {model.parent.name if model.name == MODEL_FILE else model.stem}", info.summary]
    parts.append(markdown_table(("Model", ""), facts))
    parts += [f"## {heading}\n\n{text.strip()}" for heading, text in sections.items() if text.strip()]
    write_text(card_path(model), "\n\n".join(filter(None, parts)) + "\n")
    return card_path(model)
