"""Labels and mouth shapes from one pass through a model."""

from timbrel.arrays import Floats
from timbrel.events import Event
from timbrel.files import StrPath
from timbrel.mouth import MouthDecoder
from timbrel.recognize.model import Model
from timbrel.recognize.recognizer import Recognizer


class Listener:
    """A `Recognizer` for one recording that, with `mouth`, also gives `mouth` events."""

    def __init__(
        self, model: StrPath | Model, sample_rate: int, *, mouth: bool = False, basic_shapes: bool = False
    ) -> None:
        self.recognizer = Recognizer(model, sample_rate)
        self.stream = self.recognizer.stream
        self._mouth = MouthDecoder(self.stream.info, basic=basic_shapes) if mouth else None

    def feed(self, samples: Floats) -> list[Event]:
        return self.decode(self.stream.feed(samples))

    def decode(self, posteriors: Floats) -> list[Event]:
        labels = self.recognizer.decode(posteriors)
        if self._mouth is None:
            return [*labels]
        return sorted([*labels, *self._mouth.decode(posteriors)], key=lambda event: event.time)

    def flush(self) -> list[Event]:
        return [*self.decode(self.stream.flush()), *self.recognizer.flush()]
