"""Typed words in plain spelling, and other scripts in Latin letters."""

import re
import unicodedata
from functools import lru_cache

_APOSTROPHES = str.maketrans(dict.fromkeys("’‘`´ʼʻ′‛＇", "'") | dict.fromkeys("‐‑‒–—", "-") | {"\u00ad": ""})
# Lyric sites swap these into Latin words as a watermark.
_LOOK_ALIKES = str.maketrans("аеорсухіѕјον", "aeopcyxisjov")
_LAST_LATIN = "\u036f"
_SCRIPT_LANGUAGES = {
    **{"HIRAGANA": "ja", "KATAKANA": "ja", "KATAKANA-HIRAGANA": "ja", "CJK": "zh", "IDEOGRAPHIC": "zh", "HANGUL": "ko"},
    **{"CYRILLIC": "ru", "GREEK": "el", "ARABIC": "ar", "HEBREW": "he", "DEVANAGARI": "hi", "THAI": "th"},
    **{"BENGALI": "bn", "TAMIL": "ta", "TELUGU": "te", "GURMUKHI": "pa", "GUJARATI": "gu", "KANNADA": "kn"},
    **{"MALAYALAM": "ml", "GEORGIAN": "ka", "ARMENIAN": "hy", "LAO": "lo", "KHMER": "km", "MYANMAR": "my"},
}
_UNWRITTEN_VOWELS = {"ar", "he", "hi", "bn", "ta", "te", "pa", "gu", "kn", "ml"}


@lru_cache(maxsize=4096)
def romanize(text: str) -> str:
    if text.isascii():
        return text.lower()
    from anyascii import anyascii

    return anyascii(text).lower()


def plain_spelling(word: str) -> str:
    """Lower case, with composed accents, straight apostrophes and none of a web page's markup."""
    if "&" in word or "<" in word:
        from html import unescape

        word = re.sub("</?(?:[biu]|em|strong)>", "", unescape(word))
    if word.isascii():
        return word.lower().replace("`", "'")
    word = unicodedata.normalize("NFKC", word.translate(_APOSTROPHES)).lower()
    latin = word.translate(_LOOK_ALIKES)
    return latin if re.search("[a-z]", word) and not script_language(latin) else word


def script_language(text: str, language: str | None = None) -> str | None:
    """The language to read `text` in if it is not in Latin letters. Japanese lyrics keep their kanji."""
    for char in text:
        if char > _LAST_LATIN and char.isalpha():
            script = unicodedata.name(char, "").partition(" ")[0]
            if script != "LATIN":
                found = _SCRIPT_LANGUAGES.get(script, "und")
                return "ja" if (found, language) == ("zh", "ja") else found
    return None


def transliterate(word: str, language: str) -> str:
    """`word` in Latin letters, with an "a" where its script leaves a vowel unwritten."""
    if language == "ko":
        # The apostrophes keep each block a syllable of its own.
        return "'".join(map(romanize, word))
    if language not in _UNWRITTEN_VOWELS:
        return romanize(word.replace("ё", "йо")).replace("'", "")
    letters = [re.sub("[^a-z]", "", romanize(char)) for char in word]
    return "".join(
        sound + "a" * bool(sound and after and sound[-1] not in "aeiouy" and after[0] not in "aeiouy")
        for sound, after in zip(letters, [*letters[1:], ""], strict=True)
    )
