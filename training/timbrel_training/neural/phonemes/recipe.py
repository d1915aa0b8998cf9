"""The recipe of `phonemes` and `phonemes-align`. Each stage leaves a file in the work folder, and is not run twice.

1. Whisper transcribes the songs and the foreign speech, and shows which "instrumentals" have words.
2. A large teacher learns from labelled singing and speech, mixed with bands, and then listens to the songs.
3. The transcripts, aligned to what it heard, correct it; it learns from those too, and listens again.
4. The two shipped networks learn from all of it, the streaming one also from the two-sided one.
"""

import json
import logging
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from joblib import Parallel, delayed

from timbrel.arrays import Floats
from timbrel.errors import TimbrelError
from timbrel.files import atomic_output, write_text
from timbrel.lyrics.text import parse_lyrics
from timbrel_training.neural.loop import Budget, best_device
from timbrel_training.neural.phonemes.labelling import as_labelled, corrected_targets, hear
from timbrel_training.neural.phonemes.lessons import teach
from timbrel_training.neural.phonemes.material import Labelled, Material
from timbrel_training.neural.phonemes.network import BASE, TINY, TURBO, Shape, StreamingNetwork, TwoSidedNetwork
from timbrel_training.neural.phonemes.shipping import EXAMPLES, save_network
from timbrel_training.neural.phonemes.studio import Studio, Voice
from timbrel_training.neural.phonemes.tape import Tape
from timbrel_training.neural.phonemes.transcripts import Transcript, transcribe

log = logging.getLogger(__name__)

STUDENT_BUDGET = Budget(steps=6000)
SUMMARIES = {
    "phonemes-align": "39 sung phones in a full mix, from both sides; for files",
    "phonemes": "39 sung phones, live, alone or in a full mix",
}


@dataclass(frozen=True)
class Settings:
    whisper_home: str = "openai"
    teacher: Shape = TURBO
    two_sided: Shape = BASE
    streaming: Shape = TINY
    teacher_rounds: tuple[Budget, ...] = (Budget(steps=600), Budget(steps=700))
    teacher_batch: int = 24
    teacher_rate: float = 6e-5
    students: Budget = STUDENT_BUDGET
    student_batch: int = 64
    two_sided_rate: float = 2.5e-4
    streaming_rate: float = 5e-4
    sung_hours: float = 12.0


class Recipe:
    def __init__(self, material: Material, work: Path, settings: Settings) -> None:
        self.material, self.work, self.settings = material, work, settings
        self.device = best_device()
        self.rng = np.random.default_rng(0)
        torch.manual_seed(0)
        work.mkdir(parents=True, exist_ok=True)
        self.unlabelled = material.songs | material.voices
        self.transcripts = self._transcripts()

    def run(self) -> None:
        """Write `phonemes-align.onnx` and `phonemes.onnx` in the work folder."""
        settings = self.settings
        labelled = self.labelled(len(settings.teacher_rounds))
        two_sided, streaming = TwoSidedNetwork(settings.two_sided), StreamingNetwork(settings.streaming)
        rates = {two_sided: settings.two_sided_rate, streaming: settings.streaming_rate}
        for network in rates:
            network.load_whisper(settings.whisper_home)
            network.to(self.device)
        studio = self._studio(labelled, settings.sung_hours)
        teach(rates, studio, settings.students, batch_size=settings.student_batch, checkpoint=self.work / "students.pt")
        examples = studio.batch(EXAMPLES)[0]
        for network, (name, summary) in zip(rates, SUMMARIES.items(), strict=True):
            save_network(network, self.work / f"{name}.onnx", examples=examples, summary=summary)

    def labelled(self, rounds: int) -> dict[str, Labelled]:
        """The unlabelled recordings, as the teacher labels them after so many rounds."""
        if not rounds:
            return {}
        path = self.work / f"heard-{rounds}.npz"
        if not path.exists():
            teacher = self._teacher(rounds)
            heard = {name: (hear(teacher, audio) ** 0.5 * 255).round() for name, audio in self.unlabelled.items()}
            with atomic_output(path) as scratch:
                packed = {name: roots.astype(np.uint8) for name, roots in heard.items()}
                np.savez_compressed(scratch, allow_pickle=False, priors=teacher.priors.cpu().numpy(), **packed)
        with np.load(path) as stored:
            priors = stored["priors"].tolist()
            jobs = [delayed(_targets)(stored[name], priors, self.transcripts[name]) for name in self.unlabelled]
        targets, trust = zip(*Parallel(n_jobs=-1)(jobs), strict=True)
        log.info("round %d: words correct %.0f%% of the frames", rounds, 100 * np.mean(np.concatenate(trust) > 0.5))
        return dict(zip(self.unlabelled, map(as_labelled, self.unlabelled.values(), targets), strict=True))

    def _teacher(self, rounds: int) -> TwoSidedNetwork:
        settings = self.settings
        labelled = self.labelled(rounds - 1)
        with self.device:
            teacher = TwoSidedNetwork(settings.teacher).to(self.device)
        # Each round starts afresh, so that it does not inherit the last one's mistakes.
        teacher.load_whisper(settings.whisper_home)
        # The lower layers already hear through any mix; our few voices could only narrow them.
        for part in (teacher.stem, teacher.positions, teacher.blocks[: len(teacher.blocks) // 4]):
            part.requires_grad_(False)
        teach(
            {teacher: settings.teacher_rate},
            self._studio(labelled, settings.sung_hours / 3),
            settings.teacher_rounds[rounds - 1],
            batch_size=settings.teacher_batch,
            checkpoint=self.work / f"teacher-{rounds}.pt",
        )
        return teacher

    def _transcripts(self) -> dict[str, Transcript]:
        path = self.work / "transcripts.json"
        if not path.exists():
            whisper = f"{self.settings.whisper_home}/{self.settings.teacher.pretrained}"
            found = transcribe(self.unlabelled | self.material.bands, whisper, self.device)
            write_text(path, json.dumps({name: asdict(transcript) for name, transcript in found.items()}, indent=1))
        return {name: Transcript(**fields) for name, fields in json.loads(path.read_text(encoding="utf-8")).items()}

    def _studio(self, labelled: dict[str, Labelled], sung_hours: float) -> Studio:
        material, device = self.material, self.device
        foreign = [labelled[name] for name in material.voices if name in labelled]
        speech = Tape.of(material.speech + foreign, device)
        voices = [
            Voice(Tape.of(material.singing, device), 0.18, (-3, 5)),
            Voice(speech, 0.08, (-2, 3)),
            Voice(speech.sung(sung_hours, self.rng), 0.32, (-1.5, 1.5)),
        ]
        if songs := [labelled[name] for name in material.songs if name in labelled]:
            voices.append(Voice(Tape.of(songs, device), 0.42, mixed=True))
        bands = [audio for name, audio in material.bands.items() if not self.transcripts[name].has_words]
        return Studio(voices, device, bands=bands, leads=material.leads, noises=material.noises, rooms=material.rooms)


def _targets(roots: Floats, priors: list[float], transcript: Transcript) -> tuple[Floats, Floats]:
    posteriors = roots.astype(np.float32) ** 2 + 1e-2
    try:
        # Whisper starts a sung line with a capital, or ends it with a mark.
        lines = re.sub(r"(?<=[.,!?])\s+|\s+(?=[A-HJ-Z])", "\n", transcript.text)
        lyrics = parse_lyrics(lines, transcript.language)
    except TimbrelError:  # no words
        lyrics = None
    return corrected_targets(posteriors / posteriors.sum(-1, keepdims=True), priors, lyrics)
