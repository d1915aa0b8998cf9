"""A study's results as one self-contained page."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(results: dict[str, Any]) -> str:
    from timbrel_training.studies import figures

    pages = Environment(
        loader=PackageLoader("timbrel_training.studies"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    pages.filters["percent"] = lambda share: f"{100 * share:.1f}%"
    pages.filters["p"] = lambda value: "< 0.001" if value < 0.001 else f"{value:.3f}"
    pages.filters["short"] = lambda value: f"{value:.3g}"
    return pages.get_template(f"{results['study']}.html").render(results, draw=figures)
