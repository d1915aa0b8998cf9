"""Praat's TextGrid, through praatio."""

from collections.abc import Mapping, Sequence

from praatio.utilities import errors, textgrid_io
from praatio.utilities.constants import INTERVAL_TIER, Interval

from timbrel.errors import TimbrelError
from timbrel.formats.span_rows import span_from_cells
from timbrel.formats.spans import Span

PREFERRED_TIERS = ("phon", "label", "seg")


def parse_tiers(text: str, name: str) -> dict[str, list[Span]]:
    """The interval tiers by name, without their gaps."""
    try:
        grid = textgrid_io.parseTextgridStr("\n".join(text.splitlines()) + "\n", includeEmptyIntervals=False)
        return {
            tier["name"]: [span_from_cells(*map(str, entry), where=name) for entry in tier["entries"]]
            for tier in grid["tiers"]
            if tier["class"] == INTERVAL_TIER
        }
    except (errors.PraatioException, ValueError, OverflowError, LookupError, TypeError, AttributeError) as error:
        raise TimbrelError(f"{name} is not a TextGrid, or it is damaged") from error


def render_tiers(tiers: Mapping[str, Sequence[Span]], end: float | None = None) -> str:
    """The long text form. Empty intervals fill the gaps, from 0 to `end` or the last span's end."""
    end = max([end or 0.001, *(span.end for spans in tiers.values() for span in spans)])
    extent = {"xmin": 0.0, "xmax": round(end, 6)}
    grid = extent | {
        "tiers": [
            extent | {"class": INTERVAL_TIER, "name": name, "entries": _intervals(spans)}
            for name, spans in tiers.items()
        ]
    }
    text: str = textgrid_io.getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True)
    return text


def parse(text: str, name: str) -> list[Span]:
    """The tier of phones or labels; or the only one."""
    tiers = parse_tiers(text, name)
    named = [tier for word in PREFERRED_TIERS for tier in tiers if word in tier.lower()]
    if not named and len(tiers) != 1:
        raise TimbrelError(f"{name} needs an interval tier named phones or labels; it has {', '.join(tiers) or 'none'}")
    return tiers[(named or list(tiers))[0]]


def render(spans: Sequence[Span]) -> str:
    return render_tiers({"labels": spans})


def _intervals(spans: Sequence[Span]) -> list[Interval]:
    rounded = (Interval(round(start, 6), round(end, 6), label) for start, end, label in spans)
    return [interval for interval in rounded if interval.start < interval.end]
