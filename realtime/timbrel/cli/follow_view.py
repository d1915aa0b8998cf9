"""The live view of `follow` on a terminal: the lines, with the current word lit."""

from collections.abc import Sequence
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.text import Text

from timbrel.events import Event
from timbrel.lyrics.follower import Follower
from timbrel.lyrics.words import word_spans

STATUS_STYLES = {"waiting": "dim", "following": "green", "lost": "bold red", "held": "bold yellow", "ended": "dim"}
KEYS = "space hold · ↑ ↓ line · number, Enter: go to line · q quit"
SET_LIST_KEYS = " · ← → song"
NUMBER_WIDTH = 5


class FollowView:
    def __init__(self, follower: Follower, names: Sequence[str]) -> None:
        self._follower, self._names = follower, names
        self._live = Live(console=Console(highlight=False), auto_refresh=False, screen=True)
        self._shown: tuple[object, ...] = ()

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def show(self, events: Sequence[Event], typed: str) -> None:
        """`typed` is a line number that the operator has begun."""
        state = (typed, int(self._follower.time))
        if events or state != self._shown:
            self._shown = state
            self._live.update(self._render(typed), refresh=True)

    def _render(self, typed: str) -> Group:
        follower, console = self._follower, self._live.console
        minutes, seconds = divmod(int(follower.time), 60)
        several = len(self._names) > 1
        head = Text.assemble(
            (follower.lyrics.title or self._names[follower.song], "bold"),
            f" ({follower.song + 1} of {len(self._names)})" if several else "",
            (f"  {minutes}:{seconds:02d}  ", "dim"),
            (follower.status, STATUS_STYLES[follower.status]),
            no_wrap=True,
        )
        foot = Text(f"go to line {typed}" if typed else KEYS + SET_LIST_KEYS * several, "dim", no_wrap=True)
        height = max(console.height - 4, 1)
        rows = self._rows(height)
        return Group(head, Text(), *rows, *[Text()] * (height - len(rows) + 1), foot)

    def _rows(self, height: int) -> list[Text]:
        """The rows that fit, with the lit word a third of the way down. Long lines wrap."""
        lines, console = self._follower.lyrics.lines, self._live.console
        current = max(self._follower.lit_line, 0)
        first = max(current - height, 0)
        count = sum(len(line.words) for line in lines[:first])
        rows: list[Text] = []
        lit_row = 0
        for number, line in enumerate(lines[first : current + height], first):
            if number > first and line.stanza != lines[number - 1].stanza:
                rows.append(Text())
            text = Text(line.text, "dim" if number < current else "bold" if number == current else "")
            spans, lit = word_spans(line.text), self._follower.index - count
            if number == current and 0 <= lit < len(spans):
                text.stylize("cyan", 0, spans[lit][0])
                text.stylize("reverse cyan", *spans[lit])
            for part, row in enumerate(text.wrap(console, max(console.width - NUMBER_WIDTH, 1))):
                if any(span.style == "reverse cyan" for span in row.spans):
                    lit_row = len(rows)
                label = "" if part else number + 1
                rows.append(Text.assemble((f"{label:>{NUMBER_WIDTH - 1}} ", "dim"), row, no_wrap=True))
            count += len(line.words)
        top = max(lit_row - height // 3, 0)
        return rows[top : top + height]
