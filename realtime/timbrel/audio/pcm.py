"""Raw PCM that arrives in pieces of any length."""

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.samples import as_float32
from timbrel.errors import TimbrelError

SAMPLE_BYTES = {"u8": 1, "s16le": 2, "s24le": 3, "s32le": 4, "f32le": 4, "f64le": 8}
_DTYPES = {"u8": "u1", "s16le": "<i2", "s32le": "<i4", "f32le": "<f4", "f64le": "<f8"}


class PcmDecoder:
    """Bytes to checked float32 `(n, channels)`. A sample that is split between two pieces waits for its rest."""

    def __init__(self, encoding: str, channels: int = 1) -> None:
        if encoding not in SAMPLE_BYTES:
            raise TimbrelError(f"unknown encoding {encoding!r:.40}; the encodings are {', '.join(SAMPLE_BYTES)}")
        self.encoding, self.channels = encoding, channels
        self.frame_bytes = SAMPLE_BYTES[encoding] * channels
        self._rest = b""

    def feed(self, data: bytes) -> Floats:
        data = self._rest + data
        whole = len(data) - len(data) % self.frame_bytes
        data, self._rest = data[:whole], data[whole:]
        samples: np.ndarray
        if self.encoding == "s24le":
            widened = np.zeros((whole // 3, 4), np.uint8)
            widened[:, 1:] = np.frombuffer(data, np.uint8).reshape(-1, 3)
            samples = widened.view("<i4")
        else:
            samples = np.frombuffer(data, _DTYPES[self.encoding])
        return as_float32(samples.reshape(-1, self.channels))
