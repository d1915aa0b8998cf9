"""What a model file says about itself."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from timbrel.errors import TimbrelError

FORMAT_VERSION = 2  # version 1 lacks `stride`
METADATA_KEY = "timbrel"


@dataclass(frozen=True)
class ModelInfo:
    """Stored as JSON in the ONNX metadata, under `METADATA_KEY`.

    The graph maps `features` (streams, frames, width) to `posteriors` (streams, frames, labels).
    Any other input `X` is state, with streams on its first axis: it starts as zeros and comes back as `next_X`.
    """

    task: Literal["instruments", "phonemes"]
    labels: list[str]
    priors: list[float]
    groups: list[str]
    step: float  # seconds between frames
    lookahead: int = 0  # output row t describes input frame t - lookahead
    window: int = 0  # a two-sided model has no state, and reads up to this many frames at once...
    margin: int = 0  # ...of which this many at each inner edge are only context
    decoder: dict[str, Any] = field(default_factory=dict)  # "kind" picks the decoder; the rest are its settings
    summary: str = ""
    framing: Literal["grid", "onset"] = "grid"  # "onset": each input frame is a tone, from its onset on
    context: int = 0  # each input frame starts with the values of this many frames before it, oldest first
    stride: int = 1  # a streaming graph takes its frames in multiples of this

    def __post_init__(self) -> None:
        counts = (self.lookahead, self.window, self.margin, self.context, self.stride)
        names_fit = all(isinstance(name, str) for name in (*self.labels, *self.groups))
        counts_fit = all(isinstance(count, int) and count >= 0 for count in counts)
        if not (
            names_fit
            and counts_fit
            and self.groups
            and 1 <= self.stride <= 100
            and len(self.labels) == len(self.priors) > 0
            and 0.001 <= self.step <= 10
            and (self.window == 0 or self.window > 2 * self.margin)
            and self.framing in ("grid", "onset")
            and isinstance(self.decoder, dict)
        ):
            raise ValueError("the model's settings do not fit together")

    def to_json(self) -> str:
        return json.dumps({"version": FORMAT_VERSION} | asdict(self))

    @classmethod
    def from_json(cls, text: str, *, name: str) -> ModelInfo:
        try:
            stored = json.loads(text)
            version = stored.pop("version")
            if version > FORMAT_VERSION:
                raise TimbrelError(f"{name} has model format {version}, from a newer Timbrel; upgrade to open it")
            return cls(**stored)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise TimbrelError(f"{name} has damaged Timbrel metadata") from error
