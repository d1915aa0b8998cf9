"""Other scripts in Latin letters."""

from functools import lru_cache


@lru_cache(maxsize=4096)
def romanize(text: str) -> str:
    if text.isascii():
        return text.lower()
    from anyascii import anyascii

    return anyascii(text).lower()
