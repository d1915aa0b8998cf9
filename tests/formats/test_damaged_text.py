"""Whatever a parser is given, it reads something sound or refuses it. tests/fuzz searches much further."""

import random
from contextlib import suppress

import pytest

from support.parsers import damaged, parsers
from timbrel import TimbrelError
from timbrel.formats.lyrics import FORMATS

PARSERS = parsers()


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_text_is_read_soundly_or_refused(name):
    check, text = PARSERS[name]
    check(text)
    rng = random.Random(0)
    for _ in range(150):
        with suppress(TimbrelError):
            check(damaged(text, rng))


def test_a_word_whose_syllables_run_backwards_is_refused():
    chart = "#TITLE:Boats\n#BPM:300\n#GAP:0\n: 40 4 0 pa\n: 10 4 0 per\nE\n"
    with pytest.raises(TimbrelError, match="'paper' ends before it starts"):
        FORMATS["ultrastar"].loads(chart)
