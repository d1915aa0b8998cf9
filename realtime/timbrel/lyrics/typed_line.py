"""One typed line: its words, which of them are backing vocals, and what is sung for each."""

import re
from bisect import bisect_right
from typing import NamedTuple

from timbrel.errors import TimbrelError
from timbrel.lyrics.words import HAN, KANA, is_word, word_spans

LONGEST_WORD = 400
_READING = re.compile(r"(?<=[^\s{}])\{([^\W\d_](?:[^\W\d_]|[ '’-])*)\}")
_ASIDE = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]")
_SUNG_SIGNS = ("&", "+")


class TypedLine(NamedTuple):
    """`text` is without the user's readings, as in "Siobhan{shiv awn}"; `spoken` has them in their words' places."""

    text: str
    words: list[str]
    spoken: list[str]
    backing: list[bool]

    @classmethod
    def read(cls, typed: str) -> TypedLine:
        parts = _READING.split(typed)
        text = "".join(parts[::2])
        spans = word_spans(text)
        readings, at = {}, 0
        for before, reading in zip(parts[::2], parts[1::2], strict=False):
            at += len(before)
            if index := bisect_right(spans, (at, 0)):
                readings[spans[index - 1][1]] = reading
        spans = _join_read_ideographs(text, spans, readings)

        words = [text[start:end] for start, end in spans]
        if long := next((word for word in words if len(word) > LONGEST_WORD), None):
            raise TimbrelError(f"the word {long[:20]!r}… is longer than the limit of {LONGEST_WORD} characters")
        spoken = []
        for (start, end), (following, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
            word = readings.get(end) or _with_furigana(text[start:end])
            # A lone "&" is no word, but it takes time to sing.
            sign = text[end:following].strip()
            spoken.append(f"{word} &" if sign in _SUNG_SIGNS else word)
        lead = _ASIDE.sub(lambda aside: " " * len(aside[0]), text)
        backing = [not is_word(lead[start:end]) for start, end in spans]
        return cls(text, words, spoken, backing)


def _with_furigana(word: str) -> str:
    return word if max(word) < "\u3005" else re.sub(f"[{HAN}]+[(（《]([{KANA}ー]+)[)）》]", r"\1", word)


def _join_read_ideographs(text: str, spans: list[tuple[int, int]], readings: dict[int, str]) -> list[tuple[int, int]]:
    """A reading after several kanji is for them all, so they become one word."""
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        while end in readings and joined and start not in readings and re.match(f"[{HAN}]{{2}}", text[start - 1 : end]):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
