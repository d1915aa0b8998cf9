"""Numbers as the words that are sung for them."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

NUMBER = r"\d+(?:[.,]\d{3}(?!\d))*(?:(?:st|nd|rd|th|ème|er|re|e|º|ª|'?s)(?![^\W\d]))?"
_LONGEST = 12


def say_number(number: str, language: str) -> list[str]:
    """The likely readings of a match of NUMBER: "1999" may be a year, an amount or four digits."""
    from unicode_rbnf import FormatPurpose

    digits, ending = re.sub(r"\D", "", number), re.sub(r"[\d.,']", "", number)
    engine = _engine(language)
    one_by_one = " ".join(engine.format_number(int(digit)).text for digit in digits)
    if len(digits) > _LONGEST or (len(digits) > 1 and int(digits[0]) == 0):
        return [one_by_one.replace("zero", "oh"), one_by_one]
    value, readings = int(digits), []
    is_year = 1100 <= value < 2100 and number.startswith(digits)
    special = FormatPurpose.ORDINAL if ending not in ("", "s") else FormatPurpose.YEAR if is_year else None
    if special:
        # Not every language has rules for ordinals and years.
        with suppress(ValueError):
            readings.append(engine.format_number(value, special).text)
    readings.append(engine.format_number(value).text)
    if ending == "s":
        return [reading + "'s" for reading in readings]
    return [*readings, one_by_one] if len(digits) > 2 and number == digits else readings


@cache
def _engine(language: str) -> RbnfEngine:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language if language in RbnfEngine.get_supported_languages() else "en")
