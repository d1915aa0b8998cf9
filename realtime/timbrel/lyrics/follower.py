"""Following a singer through known lyrics, live."""

from collections import deque
from collections.abc import Sequence
from numbers import Integral

import numpy as np

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.events import Event, LineEvent, SongEvent, StatusEvent, WordEvent
from timbrel.files import StrPath
from timbrel.lyrics.aligner import as_lyrics
from timbrel.lyrics.alignment import Alignment
from timbrel.lyrics.cursor import Cursor
from timbrel.lyrics.durations import STEP
from timbrel.lyrics.evidence import ANY_VOICE, SILENCE, Likelihoods
from timbrel.lyrics.graph import build_graph
from timbrel.lyrics.hearing import load_phoneme_model
from timbrel.lyrics.text import Lyrics
from timbrel.lyrics.timing import align_ratios
from timbrel.lyrics.tracker import Tracker
from timbrel.recognize.model import Model
from timbrel.recognize.posteriors import PosteriorStream

NEIGHBOUR_SHARE = 0.2  # more than in aligning: a phone that has only just begun is easily taken for one like it
READ_AHEAD_WORDS = 2  # the next line is announced when this many words of a line remain, the lit one included
PASSED_WORDS = 6  # when the cursor moves on by up to this many words, each gets its event
WAITING_FRAMES = round(2 / STEP)  # of rest before the status says so
LOST_FRAMES = round(4 / STEP)  # of a voice that fits nowhere in the lyrics
REMEMBERED_FRAMES = round(3600 / STEP)
BLOCK_FRAMES = 500  # remembered frames are joined into blocks of this many


class Follower:
    """Says which word of `lyrics` is being sung, with the same events for any chunking of the audio.

    `lyrics` is one song's text, or a set list of several. With `remember`, up to an hour of each song is
    kept, as 8 kB of phoneme scores a second, for `alignment`.

    >>> follower = Follower("paper boats along the drain", sample_rate=48000)
    >>> events = follower.feed(samples) + follower.flush()  # doctest: +SKIP
    """

    def __init__(
        self,
        lyrics: str | Lyrics | Sequence[str | Lyrics],
        sample_rate: int = 48000,
        language: str | None = None,
        *,
        model: StrPath | Model = "phonemes",
        remember: bool = False,
    ) -> None:
        texts = lyrics if isinstance(lyrics, list | tuple) else [lyrics]
        if not texts:
            raise TimbrelError("the set list has no songs")
        self.songs = [as_lyrics(text, language) for text in texts]  # type: ignore[arg-type]
        self._graphs = [build_graph(song) for song in self.songs]
        self.stream = PosteriorStream(load_phoneme_model(model), sample_rate)
        info = self.stream.info
        self._likelihoods = Likelihoods(
            info.priors, labels=info.labels, step=info.step, neighbour_share=NEIGHBOUR_SHARE
        )
        self._remember = remember
        self._takes: dict[int, _Take] = {}
        self._frames = 0
        self._start(0)

    @property
    def lyrics(self) -> Lyrics:
        """The current song."""
        return self.songs[self.song]

    @property
    def index(self) -> int:
        """The word that the cursor is on, or -1 before the first."""
        return self._tracker.slots[self._cursor.place - 1].index if self._cursor.place else -1

    @property
    def lit_line(self) -> int:
        """The line that the cursor is on, or -1 before the first word."""
        return self._tracker.lines[self._cursor.place - 1] if self._cursor.place else -1

    @property
    def sung(self) -> list[int]:
        """The songs that `alignment` has something of."""
        return sorted(self._takes)

    @property
    def time(self) -> float:
        return round(self._frames * STEP, 3)

    def feed(self, samples: Floats) -> list[Event]:
        """The events that these samples, float `(n,)` or `(n, channels)`, bring."""
        return self.decode(self.stream.feed(samples))

    def flush(self) -> list[Event]:
        """The last events of the audio."""
        return self.decode(self.stream.flush())

    def decode(self, posteriors: Floats) -> list[Event]:
        """The events in the next rows of `stream`, for callers that feed several streams together."""
        if not len(posteriors):
            return []
        ratios = self._likelihoods(posteriors)
        if self._remember:
            self._take.add(ratios)
        if self.status == "held":
            self._frames += len(ratios)
            return []
        events = self._announce(0) if self.line is None else []
        for row in ratios:
            before = self._cursor.place
            if self._cursor.update(self._tracker.step(row)):
                events += self._moved(before)
            elif self._frames % 5 == 0:
                events += self._review(row[ANY_VOICE] > row[SILENCE], 5)
            self._frames += 1
        return events

    def hold(self) -> list[Event]:
        """Keep the cursor where it is, whatever is heard."""
        return self._set_status("held")

    def resume(self) -> list[Event]:
        """Listen again: first of all for the words after the cursor, but also for any others."""
        if self.status != "held":
            return []
        self._tracker.restart(self._cursor.place, sure=False)
        return self._set_status("waiting")

    def jump(self, line: int) -> list[Event]:
        """Put the cursor on the first word of `line`, counted from 0, and listen for that line."""
        _check_number(line, len(self.lyrics.lines), "line")
        tracker, cursor = self._tracker, self._cursor
        openers = [at for at in tracker.openers if tracker.lines[at] == line]
        if not openers:
            raise TimbrelError(f"line {line} has no words")
        place = min(openers, key=lambda at: abs(at - cursor.place))
        tracker.restart(place, sure=True)
        cursor.put(place + 1)
        self._rest = self._astray = 0.0
        events = [*self._announce(place), self._word(place)]
        return events if self.status == "held" else events + self._set_status("waiting")

    def select(self, song: int) -> list[Event]:
        """Go to the start of a song of the set list, counted from 0. This also ends a hold."""
        _check_number(song, len(self.songs), "song")
        self._start(song)
        return [SongEvent(self.time, song, self.lyrics.title), *self._announce(0), StatusEvent(self.time, self.status)]

    def alignment(self, song: int | None = None) -> Alignment:
        """The latest take of a song, by default the current one, searched afresh with hindsight."""
        if not self._remember:
            raise TimbrelError("this follower kept nothing to align; make it with remember=True")
        song = self.song if song is None else song
        if song not in self._takes:
            raise TimbrelError("these lyrics were not heard in the audio")
        ratios, first = self._takes[song].whole()
        return align_ratios(ratios, self.songs[song], offset=first * STEP, check=False, partial=True)

    def _start(self, song: int) -> None:
        self.song = song
        self.line: int | None = None  # the line last announced
        self.status = "waiting"
        self._tracker = Tracker(self._graphs[song])
        self._cursor = Cursor(self._tracker)
        self._announced = -1
        self._rest = self._astray = 0.0
        self._take = _Take(self._frames)

    def _moved(self, before: int) -> list[Event]:
        tracker, place = self._tracker, self._cursor.place
        self._rest = self._astray = 0.0
        self._takes[self.song] = self._take
        events = self._set_status("following")
        passed = 0 < place - before <= PASSED_WORDS and tracker.turns[place - 1] == tracker.turns[before]
        for at in range(before if passed else place - 1, place):
            turn = tracker.turns[at]
            ahead = next(
                (later for later in range(at + 1, at + READ_AHEAD_WORDS + 1) if tracker.opens_line(later)), None
            )
            if ahead is None or self._announced not in (turn, turn + 1):
                events += self._announce(at)
            events.append(self._word(at))
            if ahead is not None:
                events += self._announce(ahead)
        return events

    def _review(self, voiced: bool, frames: int) -> list[Event]:
        """The status while the cursor stands still."""
        tracker, place = self._tracker, self._cursor.place
        self._rest = self._rest + frames if tracker.resting() > 0.5 else 0
        if voiced and tracker.astray() > 0.5:
            self._astray += frames
        elif not voiced:
            self._astray = max(self._astray - frames / 4, 0)
        if self._astray >= LOST_FRAMES:
            self._astray = LOST_FRAMES
            return self._set_status("lost")
        if self._rest >= WAITING_FRAMES and (self.status != "lost" or not self._astray):
            return self._set_status("ended" if place == len(tracker.slots) else "waiting")
        return []

    def _word(self, at: int) -> Event:
        slot = self._tracker.slots[at]
        confidence = round(min(self._cursor.confidence, 1.0), 3)
        return WordEvent(self.time, slot.index, self._tracker.lines[at], slot.word.text, confidence)

    def _announce(self, at: int) -> list[Event]:
        if self._tracker.turns[at] == self._announced:
            return []
        self._announced, self.line = self._tracker.turns[at], self._tracker.lines[at]
        return [LineEvent(self.time, self.line, self.lyrics.lines[self.line].text)]

    def _set_status(self, status: str) -> list[Event]:
        if status == self.status:
            return []
        self.status = status
        return [StatusEvent(self.time, status)]


class _Take:
    """The last hour of a song's likelihood ratios."""

    def __init__(self, frame: int) -> None:
        self._end = frame
        self._blocks: deque[Floats] = deque(maxlen=REMEMBERED_FRAMES // BLOCK_FRAMES)
        self._recent: list[Floats] = []
        self._recent_frames = 0

    def add(self, ratios: Floats) -> None:
        self._recent.append(ratios)
        self._recent_frames += len(ratios)
        self._end += len(ratios)
        if self._recent_frames >= BLOCK_FRAMES:
            self._blocks.append(np.concatenate(self._recent))
            self._recent, self._recent_frames = [], 0

    def whole(self) -> tuple[Floats, int]:
        """The ratios, and the frame at which they start."""
        ratios = np.concatenate([*self._blocks, *self._recent])
        return ratios, self._end - len(ratios)


def _check_number(number: object, count: int, name: str) -> None:
    if isinstance(number, bool) or not isinstance(number, Integral) or not 0 <= int(number) < count:
        raise TimbrelError(f"there is no {name} {number!r:.20}: they are numbered 0 to {count - 1}")
