"""What counts as a word of a lyric line."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u3096\u30a1-\u30fa\uff66-\uff9d"
_KANA_TAILS = "ぁぃぅぇぉゃゅょゎっァィゥェォャュョヮッーｧ-ｰﾞﾟ\u3099\u309a"
_THAI_AND_LAO = "[เ-ไເ-ໄ]?[ก-ฮກ-ຮ][ะ-ฺๅ็-๎ະ-ຽ່-ໍ]*"
_MYANMAR_AND_KHMER = "[က-ဪក-ឳ](?:[္្][က-ဪក-ឳ]|[ါ-ှា-៓])*"
_FIRST_UNSPACED = "\u0e00"
_TOKEN = re.compile(r"\S+")
_LINE_BREAK = re.compile(r"\r{0,2}\n|\r|[\v\f\x85\u2028\u2029]")
# Joiners shape Persian, Indic scripts and emoji, so they go only from beside Latin letters and spaces.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]{0,12}m|(?m:^```\w{0,12} *$)|"
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\u3164\ufeff\ufffe\uffff"
    r"\ud800-\udfff]|(?<![^\x00-\u024f])[\u200c\u200d]+"
)


def clean_text(text: str) -> str:
    """`text` with plain line breaks, and without the invisible marks that web pages, chats and terminals bring."""
    return _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))


def is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def word_spans(line: str) -> list[tuple[int, int]]:
    """Where the words of `line` start and end.

    A word is a whitespace-separated token that holds a letter or digit. In scripts written without spaces,
    each character or cluster is a word, and punctuation stays with its neighbour.
    """
    spans: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(line):
        if not is_word(token[0]):
            continue
        edges = [token.start(), token.end()]
        if max(token[0]) >= _FIRST_UNSPACED:
            edges[1:1] = [token.start() + cut for cut in _cuts(token[0])]
        spans += pairwise(edges)
    return spans


@cache
def _units() -> re.Pattern[str]:
    with_furigana = f"[{HAN}]{{1,8}}[(（《][{KANA}ー]+[)）》]"
    unspaced = f"{with_furigana}|[{HAN}]|[{KANA}][{_KANA_TAILS}]*|{_THAI_AND_LAO}|{_MYANMAR_AND_KHMER}"
    return re.compile(rf"({unspaced})|[^\W_]")


def _cuts(token: str) -> list[int]:
    cuts, previous = [], None
    for unit in _units().finditer(token):
        if previous and (unit[1] or previous[1]):
            cut = unit.start()
            while cut > previous.end() and unicodedata.category(token[cut - 1]) in ("Ps", "Pi"):
                cut -= 1
            cuts.append(cut)
        previous = unit
    return cuts
