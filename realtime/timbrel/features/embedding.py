"""What the `instruments` network makes of a sound, just before it names it."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from timbrel.arrays import Floats
from timbrel.audio.resample import resample
from timbrel.features.tone import TONE_RATE, ToneGroup
from timbrel.features.waveform import LongWaveform
from timbrel.recognize.model import MODELS_FOLDER, Model

# An output of the network's graph: for each frame its timbre, its memory of the playing, and then the plain spectrum.
EMBEDDING = "embedding"
LEARNT_WIDTH = 256
FRAMES_AT_ONCE = 64
# Users' models rest on the group's exact values, so it has weights of its own, which must never change.
GROUP_NETWORK = MODELS_FOLDER / "instruments" / "embedding.onnx"


class Embedder(Model):
    """The network, answering with its embedding in place of its posteriors."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._output_names[0] = EMBEDDING

    def embed(self, samples: Floats) -> Floats:
        """One row for each 40 ms of mono 16 kHz audio, of which there is some."""
        padded = np.pad(np.asarray(samples, np.float32), (0, -len(samples) % LongWaveform.window))
        frames, state, rows = padded.reshape(1, -1, LongWaveform.window), self.new_state(), []
        for start in range(0, frames.shape[1], FRAMES_AT_ONCE):
            embedding, state = self.run(frames[:, start : start + FRAMES_AT_ONCE], state)
            rows.append(embedding[0])
        return np.concatenate(rows)


@lru_cache(maxsize=2)
def embedder(path: Path) -> Embedder:
    return Embedder(path)


class ToneEmbedding(ToneGroup):
    """The learnt part of the embedding, averaged over the tone."""

    width = LEARNT_WIDTH

    def describe(self, tone: Floats, length: int) -> Floats:
        samples = resample(tone[: max(length, TONE_RATE // 25)], TONE_RATE, LongWaveform.sample_rate)
        return np.asarray(embedder(GROUP_NETWORK).embed(samples)[:, :LEARNT_WIDTH].mean(0))
