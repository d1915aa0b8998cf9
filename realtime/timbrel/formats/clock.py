"""Times as text."""

from timbrel.errors import TimbrelError

LONGEST_SECONDS = 100 * 3600


def clock(seconds: float, *, digits: int = 3, hours: int = 2, point: str = ".") -> str:
    """`seconds` with `digits` decimals, and `hours` digits for the hours; with none, the minutes run past 59."""
    # Rounding first carries 59.9996 over into the minutes.
    whole, fraction = divmod(max(round(seconds * 10**digits), 0), 10**digits)
    minutes, second = divmod(whole, 60)
    head = f"{minutes // 60:0{hours}}:{minutes % 60:02}" if hours else f"{minutes:02}"
    return f"{head}:{second:02}{point}{fraction:0{digits}}"


def read_clock(text: str) -> float:
    """Seconds from `SS.f`, `MM:SS.f` or `HH:MM:SS.f`, with a decimal point or comma."""
    seconds = 0.0
    try:
        for field in text.replace(",", ".").split(":"):
            seconds = seconds * 60 + float(field)
    except ValueError:
        raise TimbrelError(f"{text[:30]!r} is not a time") from None
    return checked_time(seconds)


def checked_time(seconds: float) -> float:
    if not abs(seconds) < LONGEST_SECONDS:
        raise TimbrelError(f"{str(seconds)[:20]} is not a number of seconds within {LONGEST_SECONDS // 3600} hours")
    return seconds
