"""What every decoder is, and the decoders by kind."""

from abc import ABC, abstractmethod
from pkgutil import resolve_name

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.events import LabelEvent
from timbrel.recognize.metadata import ModelInfo

DECODERS = {
    "ensemble": "timbrel.recognize.ensemble:EnsembleDecoder",
    "hmm": "timbrel.recognize.hmm:HmmDecoder",
    "vote": "timbrel.recognize.vote:VoteDecoder",
}


class Decoder(ABC):
    """Turns one stream's posteriors into label events, the same for any chunking.

    It is made as `Decoder(info, **settings)`, from the settings in `info.decoder`.
    """

    scores: Floats  # the latest smoothed score of each label, from 0 to 1

    @abstractmethod
    def decode(self, posteriors: Floats) -> list[LabelEvent]:
        """The events in the next rows `(n, labels)`, of which there is at least one. Row 0 of all is at time 0."""

    def flush(self) -> list[LabelEvent]:
        """The events that were held back for more evidence."""
        return []


def new_decoder(info: ModelInfo) -> Decoder:
    settings = dict(info.decoder)
    kind = settings.pop("kind", "hmm")
    if kind not in DECODERS:
        raise TimbrelError(f"the model needs the decoder {kind!r}, which this Timbrel lacks; upgrade to use it")
    try:
        decoder: Decoder = resolve_name(DECODERS[kind])(info, **settings)
    except (TypeError, ValueError) as error:
        raise TimbrelError(f"the model has damaged settings for its {kind} decoder") from error
    return decoder
