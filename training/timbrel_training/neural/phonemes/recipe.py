"""The recipe of `phonemes` and `phonemes-align`. Each step leaves a file in the work folder, and is not run twice.

The two-sided network first learns from labelled singing and speech, mixed with bands. It then labels real songs, with
the help of Whisper's transcripts, and both networks learn from those too.
"""

import json
import logging
import re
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
    PhonemeNetwork,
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
STREAMING_HARSHNESS = (1.0, 0.6)  # of each round: the small network ends on mixes nearer to what it can hear


@dataclass(frozen=True)
class Settings:
    whisper_home: str = "openai"
    transcriber: str = "whisper-small"
    transcribed: int = 160  # pieces of songs, those with the most clear singing first
    two_sided: Shape = BASE
    streaming: Shape = TINY
    two_sided_steps: tuple[int, ...] = (650, 1250)  # of each round
    streaming_steps: tuple[int, ...] = (1100, 4000)
    batch_size: int = 4  # times 10 s
    two_sided_rate: float = 2.5e-4
    streaming_rate: float = 4e-4
    sung_hours: float = 2.0

    def scaled(self, factor: int) -> "Settings":
        return replace(
            self,
            two_sided_steps=tuple(steps * factor for steps in self.two_sided_steps),
            streaming_steps=tuple(steps * factor for steps in self.streaming_steps),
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
        self.lesson(two_sided, "two-sided-1", [], settings.two_sided_steps[0], settings.two_sided_rate)

        self.bands = without_voice(self.bands, two_sided)
        worded, wordless = self.label_songs(two_sided)
        self.lesson(two_sided, "two-sided-2", worded, settings.two_sided_steps[1], settings.two_sided_rate)
        for turn, (steps, harshness) in enumerate(zip(settings.streaming_steps, STREAMING_HARSHNESS, strict=True), 1):
            self.lesson(streaming, f"streaming-{turn}", worded + wordless, steps, settings.streaming_rate, harshness)
        self.save(two_sided, "phonemes-align", worded)
        self.save(streaming, "phonemes", worded)

    def lesson(
        self, network: PhonemeNetwork, name: str, songs: list[Labelled], steps: int, rate: float, harshness: float = 1.0
    ) -> None:
        studio, size = self._studio(songs, harshness), self.settings.batch_size
        teach(network, studio, Budget(steps), learning_rate=rate, batch_size=size, checkpoint=self.work / f"{name}.pt")

    def save(self, network: PhonemeNetwork, name: str, songs: list[Labelled]) -> None:
        examples, _ = self._studio(songs).batch(EXAMPLES)
        save_network(network, self.work / f"{name}.onnx", examples=examples, summary=SUMMARIES[name])

    def label_songs(self, listener: TwoSidedNetwork) -> tuple[list[Labelled], list[Labelled]]:
        """The songs whose labels a transcript has corrected, and the others."""
        songs, path = self.material.songs, self.work / "songs.npz"
        if not path.exists():
            heard = {name: hear(listener, song) for name, song in songs.items()}
            transcripts = self._transcripts(sorted(heard, key=lambda name: -_clarity(heard[name]).sum()))
            for name, transcript in transcripts.items():
                heard[name] = _corrected(heard[name], transcript, listener)
            with atomic_output(path) as scratch:
                halves = {name: rows.astype(np.float16) for name, rows in heard.items()}
                np.savez(scratch, allow_pickle=False, worded=np.array(list(transcripts), str), **halves)
        with np.load(path) as stored:
            labelled = {name: as_labelled(song, stored[name]) for name, song in songs.items()}
            worded = [labelled.pop(name) for name in stored["worded"]]
        log.info("songs: %d pieces with words, %d without", len(worded), len(labelled))
        return worded, list(labelled.values())

    def _transcripts(self, best_first: list[str]) -> dict[str, Transcript]:
        settings, path = self.settings, self.work / "transcripts.json"
        if not path.exists():
            pieces = {name: self.material.songs[name] for name in best_first[: settings.transcribed]}
            found = transcribe(pieces, f"{settings.whisper_home}/{settings.transcriber}", self.device)
            write_text(path, json.dumps({name: asdict(transcript) for name, transcript in found.items()}, indent=1))
        found = {name: Transcript(**fields) for name, fields in json.loads(path.read_text(encoding="utf-8")).items()}
        return {name: transcript for name, transcript in found.items() if transcript.has_words}

    @cached_property
    def _solo_voices(self) -> list[Voice]:
        speech = Tape.of(self.material.speech, self.device)
        return [
            Voice(Tape.of(self.material.singing, self.device), 0.22, (-3, 5)),
            Voice(speech, 0.1, (-2, 3)),
            Voice(speech.sung(self.settings.sung_hours, np.random.default_rng(0)), 0.32, (-1.5, 1.5)),
        ]

    def _studio(self, songs: list[Labelled], harshness: float = 1.0) -> Studio:
        material, device = self.material, self.device
        voices = self._solo_voices + ([Voice(Tape.of(songs, device), 0.4, mixed=True)] if songs else [])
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
