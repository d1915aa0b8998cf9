"""The CMU Pronouncing Dictionary, packed so that a look-up unpacks only a hundred words.

The file is a JSON index on one line, then zlib blocks of sorted rows. A row is a word and its pronunciations,
one character to a phone.
"""

import json
import zlib
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

from timbrel.labels import PHONES

Phones = tuple[str, ...]

DICTIONARY_PATH = Path(__file__).with_name("data") / "cmudict.bin"
_BLOCK_WORDS = 128
_FIRST_CODE = ord("0")


def look_up(word: str) -> list[Phones]:
    """The pronunciations of a lower-case word, the usual one first."""
    first_words, offsets, blocks = _load()
    block = max(bisect_right(first_words, word) - 1, 0)
    rows = zlib.decompress(blocks[offsets[block] : offsets[block + 1]]).decode()
    row = rows.partition(f"\n{word} ")[2].partition("\n")[0]
    return [tuple(PHONES[ord(code) - _FIRST_CODE] for code in codes) for codes in row.split()]


def pack(entries: Mapping[str, Sequence[Phones]]) -> bytes:
    words = sorted(entries)
    rows = [
        f"\n{word} " + " ".join("".join(chr(_FIRST_CODE + PHONES.index(p)) for p in each) for each in entries[word])
        for word in words
    ]
    blocks = [zlib.compress("".join(rows[i : i + _BLOCK_WORDS]).encode(), 9) for i in range(0, len(rows), _BLOCK_WORDS)]
    index = [words[::_BLOCK_WORDS], [0, *accumulate(map(len, blocks))]]
    return json.dumps(index).encode() + b"\n" + b"".join(blocks)


@cache
def _load() -> tuple[list[str], list[int], bytes]:
    index, _, blocks = DICTIONARY_PATH.read_bytes().partition(b"\n")
    first_words, offsets = json.loads(index)
    return first_words, offsets, blocks
