"""What Whisper hears in recordings that came with no words."""

import logging
from dataclasses import dataclass
from itertools import islice
from tempfile import TemporaryDirectory

import numpy as np
import torch

from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.phonemes.material import Pieces

log = logging.getLogger(__name__)

BATCH = 16
MOST_TOKENS = 240  # CTranslate2 writes at most half of these
LANGUAGES = ("en", "es", "fr", "de", "it")


@dataclass(frozen=True)
class Transcript:
    language: str
    text: str

    @property
    def has_words(self) -> bool:
        """On music with no voice Whisper makes up a short phrase, or loops on one."""
        words = self.text.lower().split()
        return len(set(words)) >= max(9, 0.3 * len(words))


def transcribe(pieces: Pieces, whisper: str, device: torch.device) -> dict[str, Transcript]:
    """A piece in a language that Timbrel cannot pronounce is taken for English; its words then fail to align."""
    import ctranslate2
    from transformers import WhisperProcessor

    processor = WhisperProcessor.from_pretrained(whisper)
    with TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(whisper).convert(folder, quantization="int8", force=True)
        model = ctranslate2.models.Whisper(folder, device.type, intra_threads=torch.get_num_threads())
    transcripts: dict[str, Transcript] = {}
    names = iter(pieces)
    while batch := list(islice(names, BATCH)):
        bands = processor.feature_extractor([pieces[name] for name in batch], sampling_rate=SAMPLE_RATE)
        heard = model.encode(ctranslate2.StorageView.from_array(np.stack(bands.input_features)))
        guesses = [ranking[0][0].strip("<|>") for ranking in model.detect_language(heard)]
        languages = [guess if guess in LANGUAGES else "en" for guess in guesses]
        prompts = [["<|startoftranscript|>", f"<|{code}|>", "<|transcribe|>", "<|notimestamps|>"] for code in languages]
        said = model.generate(heard, prompts, beam_size=1, max_length=MOST_TOKENS)
        texts = processor.batch_decode([result.sequences_ids[0] for result in said], skip_special_tokens=True)
        transcripts |= dict(zip(batch, map(Transcript, languages, texts, strict=True), strict=True))
        log.info("transcribed %d of %d", len(transcripts), len(pieces))
    return transcripts
