"""How ASS karaoke looks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields

from timbrel.errors import TimbrelError

WIDTH, HEIGHT, MARGIN = 1920, 1080, 100
_COLOURS = {
    **{"white": "FFFFFF", "black": "000000", "grey": "A0A0A0", "gray": "A0A0A0", "red": "FF0000", "orange": "FFA500"},
    **{"yellow": "FFFF00", "green": "00C853", "cyan": "00FFFF", "blue": "2979FF", "purple": "B388FF", "pink": "FF80AB"},
}
_POSITIONS = ("middle", "bottom", "top")


@dataclass(frozen=True)
class Style:
    """`size` is in pixels of a 1080-line picture, and colours are names or #RRGGBB. `duet` is the second singer's."""

    font: str = "Arial"
    size: int = 92
    sung: str = "#FFC933"
    unsung: str = "white"
    duet: str = "#4DD2FF"
    outline: str = "black"
    position: str = "middle"

    def __post_init__(self) -> None:
        for colour in (self.sung, self.unsung, self.duet, self.outline):
            ass_colour(colour)
        if not self.font.strip() or not self.font.isprintable() or "," in self.font:
            raise TimbrelError(f"{self.font!r} is not a font's name")
        if not 16 <= self.size <= 200:
            raise TimbrelError(f"the size must be from 16 to 200, not {self.size}")
        if self.position not in _POSITIONS:
            raise TimbrelError(f"the position must be middle, bottom or top, not {self.position!r}")

    @classmethod
    def parse(cls, settings: Iterable[str]) -> Style:
        """A style from settings such as "font=Georgia,size=80"."""
        names = [field.name for field in fields(cls)]
        values = {}
        for setting in (part for text in settings for part in text.split(",")):
            name, _, value = (part.strip() for part in setting.partition("="))
            if name not in names or not value or (name == "size" and not value.isdecimal()):
                raise TimbrelError(f"the style {setting!r} is not NAME=VALUE, with one of {', '.join(names)}")
            values[name] = value
        return cls(size=int(values.pop("size", cls.size)), **values)

    @property
    def duet_unsung(self) -> str:
        """A tint of the second singer's colour, to show whose a line is before it is sung."""
        unsung, duet = (bytes.fromhex(_hex_colour(colour)) for colour in (self.unsung, self.duet))
        return bytes((2 * own + tint) // 3 for own, tint in zip(unsung, duet, strict=True)).hex()

    @property
    def rows(self) -> int:
        """The most rows that one line may wrap to."""
        return 3 if self.position == "middle" and self.size <= 130 else 2

    @property
    def divide(self) -> int:
        """The height at which the upper line stands on the lower, with room for each to wrap."""
        room = 2 * self.size + MARGIN // 2
        return {"middle": HEIGHT // 2, "bottom": HEIGHT - room, "top": room + self.size}[self.position]

    @property
    def row_columns(self) -> int:
        """About how many letters of a wide bold font fill a row."""
        return round((WIDTH - 2 * MARGIN) / (0.52 * self.size))


def ass_colour(colour: str) -> str:
    digits = _hex_colour(colour)
    return f"&H00{digits[4:]}{digits[2:4]}{digits[:2]}"


def _hex_colour(colour: str) -> str:
    digits = _COLOURS.get(colour.lower(), colour.removeprefix("#")).upper()
    if not re.fullmatch("[0-9A-F]{6}", digits):
        raise TimbrelError(f"{colour!r} is not a colour: use #RRGGBB or one of {', '.join(_COLOURS)}")
    return digits
