"""The live view of `listen` on a terminal: level, current label, top scores and recent history."""

import math
import time
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.text import Text

from timbrel.arrays import Floats
from timbrel.audio.source import Source
from timbrel.events import Event, LabelEvent
from timbrel.labels import NONE
from timbrel.mouth import MouthEvent

REDRAW_SECONDS = 0.125
TOP_SCORES = 5
WIDTH, NAME_WIDTH = 64, 11
FLOOR_DB = -60.0


class ListenView:
    def __init__(self, source: Source, model: str) -> None:
        self._source, self._model = source, model
        self._live = Live(console=Console(highlight=False), auto_refresh=False)
        self._current = LabelEvent(0.0, NONE, 0.0)
        self._history: deque[str] = deque(maxlen=40)
        self._scores: Mapping[str, float] = {}
        self._mouth = ""
        self._samples = 0
        self._peak = self._drawn_at = 0.0

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.update(self._render())
        self._live.stop()

    def show(self, block: Floats, events: Sequence[Event], scores: Mapping[str, float]) -> None:
        self._samples += len(block)
        self._scores = scores
        self._peak = max(self._peak, float(np.abs(block).max(initial=0)))
        for event in events:
            if isinstance(event, MouthEvent):
                self._mouth = event.shape
            elif isinstance(event, LabelEvent):
                if event.label not in (NONE, self._current.label):
                    self._history.append(event.label)
                self._current = event
        if time.monotonic() - self._drawn_at >= REDRAW_SECONDS:
            self._drawn_at = time.monotonic()
            self._live.update(self._render(), refresh=True)
            self._peak *= 0.3

    def _render(self) -> Panel:
        width = min(WIDTH, self._live.console.width)
        room = max(4, width - 6 - NAME_WIDTH)  # inside the border, right of the names
        decibels = max(FLOOR_DB, 20 * math.log10(self._peak + 1e-9))
        level = _bar(1 - decibels / FLOOR_DB, f"{decibels:.0f} dB", room, "red" if self._peak >= 0.99 else "green")
        best = sorted(self._scores.items(), key=lambda item: -item[1])[:TOP_SCORES]
        rows = [
            _row("level", level),
            Text(),
            _row("now", self._now()),
            Text(),
            *(_row(label, _bar(score, f"{score:.0%}", room, "cyan")) for label, score in best),
            Text(),
            _row("recent", Text(self._recent(room))),
        ]
        minutes, seconds = divmod(self._samples // self._source.sample_rate, 60)
        footer = f"{minutes}:{seconds:02d}" + (" · Ctrl-C stops" if self._source.live else "")
        title = Text(f"{self._model} · {self._source.name}")
        return Panel(Group(*rows), title=title, subtitle=footer, width=width, padding=(1, 2), border_style="dim")

    def _now(self) -> Text:
        if self._current.label == NONE:
            return Text("listening", "dim")
        return Text.assemble(
            (self._current.label, "bold cyan"),
            "".join(f" + {label}" for label in self._current.also),
            (f"   mouth {self._mouth}" if self._mouth else "", "magenta"),
        )

    def _recent(self, room: int) -> str:
        labels = list(self._history)
        while len(" › ".join(labels)) > room:
            labels.pop(0)
        return " › ".join(labels)


def _row(name: str, content: Text) -> Text:
    return Text.assemble((f"{name:<{NAME_WIDTH}.{NAME_WIDTH - 1}}", "dim"), content, no_wrap=True, overflow="crop")


def _bar(share: float, caption: str, room: int, colour: str) -> Text:
    length = max(1, room - 7)
    filled = round(min(1.0, max(0.0, share)) * length)
    return Text.assemble(("━" * filled, colour), ("─" * (length - filled), "dim"), f"{caption:>7}")
