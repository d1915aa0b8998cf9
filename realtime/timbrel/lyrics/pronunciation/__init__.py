"""Words to phones, in any language: always the nearest of the 39 ARPAbet phones."""

from timbrel.lyrics.pronunciation.dictionary import Phones
from timbrel.lyrics.pronunciation.tokens import pronounce, pronounce_line

__all__ = ["Phones", "pronounce", "pronounce_line"]
