"""What one stream does with its posteriors and its client's commands. All of it runs off the event loop."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from timbrel.arrays import Floats
from timbrel.daemon.catalogue import FOLLOWING_MODEL, Catalogue
from timbrel.daemon.faults import Fault
from timbrel.daemon.protocol import Command, Opening
from timbrel.errors import TimbrelError
from timbrel.events import Event, SongEvent
from timbrel.lyrics.follower import Follower
from timbrel.recognize.listener import Listener
from timbrel.recognize.model import Model
from timbrel.recognize.posteriors import PosteriorStream

Message = dict[str, Any]
SCORES_SECONDS = 0.1


class StreamListener(ABC):
    stream: PosteriorStream

    def greeting(self) -> list[Message]:
        return []

    @abstractmethod
    def decode(self, posteriors: Floats) -> list[Message]: ...

    @abstractmethod
    def flush(self) -> list[Message]: ...

    def obey(self, command: Command) -> list[Message]:
        raise TimbrelError(f"{command.name} is for a stream with lyrics")


class Labelling(StreamListener):
    def __init__(self, opening: Opening, model: Model) -> None:
        self._listener = Listener(model, opening.sample_rate, mouth=opening.mouth)
        self.stream = self._listener.stream
        self._wants_scores = opening.scores
        self._time = self._scored_at = 0.0

    def decode(self, posteriors: Floats) -> list[Message]:
        messages = [event.to_dict() for event in self._listener.decode(posteriors)]
        self._time += len(posteriors) * self.stream.info.step
        if self._wants_scores and self._time - self._scored_at >= SCORES_SECONDS - 1e-6:
            self._scored_at = self._time
            scores = {label: round(score, 3) for label, score in self._listener.recognizer.scores.items()}
            messages.append({"type": "scores", "time": round(self._time, 3), "scores": scores})
        return messages

    def flush(self) -> list[Message]:
        return [event.to_dict() for event in self._listener.flush()]


class Following(StreamListener):
    def __init__(self, opening: Opening, lyrics: str | list[str], model: Model) -> None:
        self._follower = Follower(lyrics, opening.sample_rate, opening.language, model=model)
        self.stream = self._follower.stream

    def greeting(self) -> list[Message]:
        return [self._layout()]

    def decode(self, posteriors: Floats) -> list[Message]:
        return self._messages(self._follower.decode(posteriors))

    def flush(self) -> list[Message]:
        return self._messages(self._follower.flush())

    def obey(self, command: Command) -> list[Message]:
        follower = self._follower
        if command.name in ("hold", "resume"):
            holding = bool(command.value) == (command.name == "hold")
            return self._messages(follower.hold() if holding else follower.resume())
        return self._messages((follower.jump if command.name == "jump" else follower.select)(command.value))

    def _messages(self, events: Iterable[Event]) -> list[Message]:
        messages = []
        for event in events:
            messages.append(event.to_dict())
            if isinstance(event, SongEvent):
                messages.append(self._layout())
        return messages

    def _layout(self) -> Message:
        """The song as the follower counts it, so that no client has to split lyrics into words itself."""
        follower = self._follower
        lines = [
            {"text": line.text, "words": [word.text for word in line.words], "stanza": line.stanza}
            for line in follower.lyrics.lines
        ]
        place = {"song": follower.song, "songs": len(follower.songs), "title": follower.lyrics.title}
        return {"type": "lyrics", "time": follower.time, **place, "lines": lines}


def open_listener(opening: Opening, catalogue: Catalogue) -> StreamListener:
    model = catalogue.model(FOLLOWING_MODEL if opening.model is None else opening.model)
    if model.info.window:
        raise Fault("unknown_model", f"{opening.model} reads whole files, and cannot run on a live stream")
    return Labelling(opening, model) if opening.lyrics is None else Following(opening, opening.lyrics, model)
