"""Each parser that Timbrel has of its own, with a well-formed text to start from and what must hold for any text."""

import math
import random
from contextlib import suppress
from functools import partial
from itertools import pairwise

from support.timed_lyrics import two_lines
from timbrel import TimbrelError
from timbrel.formats import lyrics, spans
from timbrel.lyrics.graph import build_graph
from timbrel.lyrics.text import parse_lyrics

PASTED = "[Verse 1: Ann]\nPaper boats, 1,999 of 'em (ooooh) (x2)\n\nChorus:\nBob: 紙{kami} l'été 3rd\n\n[Chorus]\n"
SPANS = [spans.Span(0, 0.5, "piano"), spans.Span(0.5, 2.25, 'a "b", c')]


def check_timed(format, text):
    """What is read has finite times in order, and can be written in every format."""
    alignment = format.loads(text)
    for part in (*alignment.lines, *alignment.words):
        assert 0 <= part.start <= part.end < math.inf, part
    assert all(before.start <= after.start for before, after in pairwise(alignment.lines))
    for other in lyrics.FORMATS.values():
        with suppress(TimbrelError):
            other.dumps(alignment)
    lyrics.FORMATS["json"].loads(alignment.dumps("json"))


def check_labels(format, text):
    for span in format.parse(text, "labels"):
        assert -math.inf < span.start <= span.end < math.inf, span


def check_pasted(text):
    parsed = parse_lyrics(text)
    for word in parsed.words:
        assert word.phones and "".join(syllable.text for syllable in word.syllables) == word.text, word
    build_graph(parsed)


def parsers():
    """By name: a check, which may raise only `TimbrelError`, and a text that passes it."""
    found = {"pasted": (check_pasted, PASTED)}
    for name, format in lyrics.FORMATS.items():
        found[name] = partial(check_timed, format), format.dumps(two_lines(title="Boats", artist="Ann"))
    for suffix, name in spans.FORMATS.items():
        format = spans.span_format(f"labels{suffix}")
        found[f"labels-{name}"] = partial(check_labels, format), format.render(SPANS[: 1 if name == "htk" else 2])
    return found


ODD_PIECES = ("", "\n", " ", "\t", "-", "-1", "0", "nan", "inf", "1e999", "9" * 400, "²", "٣", "null", "[]", '"', "\\")


def damaged(text, rng: random.Random):
    """The text with a few stretches replaced by odd values, or by other stretches of itself."""
    for _ in range(rng.randint(1, 3)):
        start, source = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        piece = rng.choice((rng.choice(ODD_PIECES), text[source : source + rng.randint(1, 30)]))
        text = text[:start] + piece + text[start + rng.choice((0, 1, 2, 5, 20)) :]
    return text
