"""The recipe of `phonemes` and `phonemes-align`. Each step leaves a file in the work folder, and is not run twice.

The two-sided network first learns from labelled singing and speech, mixed with bands. It then labels real songs, with
the help of Whisper's transcripts, and learns from those too. Last, it labels them again for the streaming network.
"""

import json
import logging
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from timbrel.arrays import Floats
from timbrel.features.waveform import Waveform
from timbrel.files import atomic_output, write_text
from timbrel.labels import PHONES
from timbrel.lyrics.text import parse_lyrics
from timbrel_training.neural.loop import Budget, best_device
from timbrel_training.neural.phonemes.labelling import as_labelled, corrected_targets, hear
from timbrel_training.neural.phonemes.lessons import teach
from timbrel_training.neural.phonemes.material import Labelled, Material
from timbrel_training.neural.phonemes.network import (
    BASE,
    TINY,
    WINDOW,
    Shape,
    StreamingNetwork,
    TwoSidedNetwork,
)
from timbrel_training.neural.phonemes.shipping import EXAMPLES, save_network
from timbrel_training.neural.phonemes.studio import Studio, Voice
from timbrel_training.neural.phonemes.tape import Tape
from timbrel_training.neural.phonemes.transcripts import Transcript, transcribe

log = logging.getLogger(__name__)

SUMMARIES = {
    "phonemes-align": "39 sung phones in a full mix, heard from both sides; for files",
    "phonemes": "39 sung phones, live, alone or in a full mix",
}
# The mean posterior of the likeliest phone. Music that only resembles a voice is the best lesson, and must stay.
CLEAR_VOICE = 0.3
STREAMING_HARSHNESS = 0.65  # the small network learns more from mixes nearer to what it can hear
# Shares of a batch: singing, speech, speech that the vocoder sings, and real songs.
TWO_SIDED_SHARES, STREAMING_SHARES = (0.22, 0.1, 0.32, 0.4), (0.26, 0.08, 0.21, 0.45)
SOLO_SEMITONES = ((-3, 5), (-2, 3), (-1.5, 1.5))


@dataclass(frozen=True)
class Settings:
    whisper_home: str = "openai"
    transcriber: str = "whisper-small"
    transcribed: int = 160  # pieces of songs, those with the most clear singing first
    two_sided: Shape = BASE
    streaming: Shape = TINY
    two_sided_steps: tuple[int, ...] = (650, 1250)  # of each round
    streaming_steps: int = 10_000
    batch_size: int = 4  # times 10 s; the streaming network takes half as much again
    two_sided_rate: float = 2.5e-4
    streaming_rate: float = 7e-4
    sung_hours: float = 2.0

    def scaled(self, factor: int) -> Settings:
        return replace(
            self,
            two_sided_steps=tuple(steps * factor for steps in self.two_sided_steps),
            streaming_steps=self.streaming_steps * factor,
            batch_size=self.batch_size * factor,
            transcribed=self.transcribed * factor,
            sung_hours=self.sung_hours * factor,
        )


class Recipe:
    def __init__(self, material: Material, work: Path, settings: Settings) -> None:
        self.material, self.work, self.settings = material, work, settings
        self.device = best_device()
        self.bands = list(material.bands.values())
        work.mkdir(parents=True, exist_ok=True)

    def run(self) -> None:
        """Write `phonemes-align.onnx` and `phonemes.onnx` in the work folder."""
        settings = self.settings
        torch.manual_seed(0)
        two_sided, streaming = TwoSidedNetwork(settings.two_sided), StreamingNetwork(settings.streaming)
        for network in (two_sided, streaming):
            network.load_whisper(settings.whisper_home)
            network.to(self.device)
        self._teach_two_sided(two_sided, 1, [])
        self.bands = without_voice(self.bands, two_sided)
        worded = self._stored_labels("worded-songs", lambda: self._hear_words(two_sided))
        self._teach_two_sided(two_sided, 2, worded)
        songs = self._stored_labels("songs", lambda: self._hear_songs(two_sided))
        self._teach_streaming(streaming, songs)
        for network, name in ((two_sided, "phonemes-align"), (streaming, "phonemes")):
            examples, _ = self._studio(worded, TWO_SIDED_SHARES).batch(EXAMPLES)
            save_network(network, self.work / f"{name}.onnx", examples=examples, summary=SUMMARIES[name])

    def _teach_two_sided(self, network: TwoSidedNetwork, turn: int, songs: list[Labelled]) -> None:
        teach(
            network,
            self._studio(songs, TWO_SIDED_SHARES),
            Budget(self.settings.two_sided_steps[turn - 1]),
            learning_rate=self.settings.two_sided_rate,
            batch_size=self.settings.batch_size,
            checkpoint=self.work / f"two-sided-{turn}.pt",
        )

    def _teach_streaming(self, network: StreamingNetwork, songs: list[Labelled]) -> None:
        teach(
            network,
            self._studio(songs, STREAMING_SHARES, STREAMING_HARSHNESS),
            Budget(self.settings.streaming_steps),
            learning_rate=self.settings.streaming_rate,
            batch_size=self.settings.batch_size * 3 // 2,
            checkpoint=self.work / "streaming.pt",
            muon=True,
        )

    def _stored_labels(self, name: str, label: Callable[[], dict[str, Floats]]) -> list[Labelled]:
        path = self.work / f"{name}.npz"
        if not path.exists():
            halves = {piece: rows.astype(np.float16) for piece, rows in label().items()}
            with atomic_output(path) as scratch:
                np.savez(scratch, allow_pickle=False, **halves)
        with np.load(path) as stored:
            log.info("%s: %d pieces", name, len(stored))
            return [as_labelled(self.material.songs[piece], rows) for piece, rows in stored.items()]

    def _hear_songs(self, listener: TwoSidedNetwork) -> dict[str, Floats]:
        return {name: hear(listener, song) for name, song in self.material.songs.items()}

    def _hear_words(self, listener: TwoSidedNetwork) -> dict[str, Floats]:
        """The songs whose labels a transcript can correct."""
        heard = self._hear_songs(listener)
        transcripts = self._transcripts(sorted(heard, key=lambda name: -_clarity(heard[name]).sum()))
        return {name: _corrected(heard[name], transcript, listener) for name, transcript in transcripts.items()}

    def _transcripts(self, best_first: list[str]) -> dict[str, Transcript]:
        settings, path = self.settings, self.work / "transcripts.json"
        if not path.exists():
            pieces = {name: self.material.songs[name] for name in best_first[: settings.transcribed]}
            found = transcribe(pieces, f"{settings.whisper_home}/{settings.transcriber}", self.device)
            write_text(path, json.dumps({name: asdict(transcript) for name, transcript in found.items()}, indent=1))
        found = {name: Transcript(**fields) for name, fields in json.loads(path.read_text(encoding="utf-8")).items()}
        return {name: transcript for name, transcript in found.items() if transcript.has_words}

    @cached_property
    def _solo_tapes(self) -> tuple[Tape, Tape, Tape]:
        singing, speech = (Tape.of(takes, self.device) for takes in (self.material.singing, self.material.speech))
        return singing, speech, speech.sung(self.settings.sung_hours, np.random.default_rng(0))

    def _studio(self, songs: list[Labelled], shares: tuple[float, ...], harshness: float = 1.0) -> Studio:
        material, device = self.material, self.device
        voices = list(map(Voice, self._solo_tapes, shares, SOLO_SEMITONES, strict=False))
        voices += [Voice(Tape.of(songs, device), shares[-1], mixed=True)] if songs else []
        leads, noises, rooms = material.leads, material.noises, material.rooms
        return Studio(voices, device, bands=self.bands, leads=leads, noises=noises, rooms=rooms, harshness=harshness)


def without_voice(bands: list[Floats], listener: TwoSidedNetwork) -> list[Floats]:
    """Only their tags said that these have no voice, so listen to the start of each."""
    kept = [band for band in bands if _clarity(hear(listener, band[: WINDOW * Waveform.window])).mean() < CLEAR_VOICE]
    log.info("%d of %d instrumentals have no voice", len(kept), len(bands))
    return kept


def _clarity(posteriors: Floats) -> Floats:
    return posteriors[:, : len(PHONES)].max(-1)


def _corrected(posteriors: Floats, transcript: Transcript, listener: TwoSidedNetwork) -> Floats:
    # Whisper starts a sung line with a capital, or ends it with a mark.
    lines = re.sub(r"(?<=[.,!?])\s+|\s+(?=[A-HJ-Z])", "\n", transcript.text)
    return corrected_targets(posteriors, listener.priors.tolist(), parse_lyrics(lines, transcript.language))[0]
