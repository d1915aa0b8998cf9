"""Whatever a parser is given, it reads something sound or refuses it. tests/fuzz searches much further."""

import random
from contextlib import suppress

import pytest

from support.parsers import damaged, parsers
from timbrel import TimbrelError

PARSERS = parsers()


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_text_is_read_soundly_or_refused(name):
    check, text = PARSERS[name]
    check(text)
    rng = random.Random(0)
    for _ in range(150):
        with suppress(TimbrelError):
            check(damaged(text, rng))
