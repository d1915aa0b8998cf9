"""Timed lyrics as a Praat TextGrid, with tiers for lines, words, syllables and phones."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from timbrel.errors import TimbrelError
from timbrel.formats.clock import checked_time
from timbrel.formats.edits import reconcile
from timbrel.formats.layout import break_line
from timbrel.formats.spans import Span
from timbrel.formats.textgrid import parse_tiers, render_tiers
from timbrel.lyrics.alignment import Alignment, TimedLine, TimedPhone, TimedSyllable, TimedWord
from timbrel.lyrics.words import is_word

_SHORTEST = 0.001


def dumps(alignment: Alignment) -> str:
    tiers = {name: _tier(getattr(alignment, name)) for name in ("lines", "words", "syllables", "phones")}
    return render_tiers({name: spans for name, spans in tiers.items() if spans}, alignment.duration)


def _tier(items: Iterable[TimedLine | TimedWord | TimedSyllable | TimedPhone]) -> list[Span]:
    """A tier's intervals cannot overlap or be empty, so each gives way to the next."""
    spans: list[Span] = []
    for item in sorted(items, key=lambda item: item.start):
        start = max(item.start, spans[-1].start + _SHORTEST if spans else 0.0)
        if spans:
            spans[-1] = spans[-1]._replace(end=min(spans[-1].end, start))
        spans.append(Span(start, max(item.end, start + _SHORTEST), " ".join(item.text.split())))
    return spans


def loads(text: str) -> Alignment:
    tiers = parse_tiers(text, "it")
    lines, words, syllables, phones = (_named(tiers, name) for name in ("line", "word", "syllable", "phone"))
    if not lines and not words:
        raise TimbrelError(f"it needs a tier named words or lines; it has {', '.join(tiers) or 'none'}")
    words = [word for word in words if is_word(word.label)]
    timed = [
        TimedWord(
            word.label,
            word.start,
            word.end,
            syllables=tuple(TimedSyllable(syllables[i].label, *syllables[i][:2]) for i in own_syllables),
            phones=tuple(TimedPhone(phones[i].label, *phones[i][:2]) for i in own_phones),
        )
        for word, own_syllables, own_phones in zip(
            words, _within(words, syllables), _within(words, phones), strict=True
        )
    ]
    if timed and not lines:
        whole = TimedLine(" ".join(word.text for word in timed), timed[0].start, timed[-1].end, tuple(timed))
        return Alignment(tuple(break_line(reconcile(whole))))
    return Alignment(
        tuple(
            reconcile(TimedLine(line.label, line.start, line.end, tuple(timed[i] for i in group)))
            for line, group in zip(lines, _within(lines, words), strict=True)
        )
    )


def _named(tiers: dict[str, list[Span]], name: str) -> list[Span]:
    spans = next((spans for tier, spans in tiers.items() if name in tier.lower()), [])
    return sorted(
        Span(checked_time(start), max(checked_time(end), start), " ".join(label.split())) for start, end, label in spans
    )


def _within(wholes: Sequence[Span], parts: Sequence[Span]) -> list[list[int]]:
    """For each whole, the indexes of the parts whose middles lie in it or nearest to it."""
    borders = [(before.end + after.start) / 2 for before, after in pairwise(wholes)]
    groups: list[list[int]] = [[] for _ in wholes]
    for i, part in enumerate(parts if wholes else ()):
        groups[bisect_right(borders, (part.start + part.end) / 2)].append(i)
    return groups
