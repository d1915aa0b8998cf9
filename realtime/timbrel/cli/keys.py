"""Key presses from the terminal, without waiting for them."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Keys = Callable[[], list[str]]  # gives the keys pressed since the last call: characters, or the names below


def _no_keys() -> list[str]:
    return []


if sys.platform == "win32":
    import msvcrt

    _NAMES = {"H": "up", "P": "down", "K": "left", "M": "right", "I": "page up", "Q": "page down", "G": "home"}

    @contextmanager
    def open_keys() -> Iterator[Keys]:
        def pressed() -> list[str]:
            keys = []
            while msvcrt.kbhit():
                key = msvcrt.getwch()
                keys.append(_NAMES.get(msvcrt.getwch(), "") if key in "\x00\xe0" else key.replace("\r", "\n"))
            return keys

        yield pressed

else:
    import select
    import termios
    import tty

    _NAMES = {"A": "up", "B": "down", "D": "left", "C": "right", "5~": "page up", "6~": "page down"}
    _NAMES |= {"H": "home", "1~": "home"}
    _KEY = re.compile(r"\x1b[\[O]([\d;]*[A-Za-z~])|(.)", re.DOTALL)

    @contextmanager
    def open_keys() -> Iterator[Keys]:
        """Reads the terminal itself, since standard input may carry the audio. A background job gets no keys."""
        terminal = None
        with suppress(OSError):
            terminal = os.open(os.ctermid(), os.O_RDONLY)
        if terminal is None:
            yield _no_keys
            return
        try:
            if os.tcgetpgrp(terminal) != os.getpgrp():
                yield _no_keys
                return
            settings = termios.tcgetattr(terminal)
            tty.setcbreak(terminal)
            try:
                yield lambda: _pressed(terminal)
            finally:
                termios.tcsetattr(terminal, termios.TCSAFLUSH, settings)
        finally:
            os.close(terminal)

    def _pressed(terminal: int) -> list[str]:
        if not select.select([terminal], [], [], 0)[0]:
            return []
        typed = os.read(terminal, 256).decode(errors="ignore").replace("\r", "\n")
        return [plain or _NAMES.get(named, "") for named, plain in _KEY.findall(typed)]
