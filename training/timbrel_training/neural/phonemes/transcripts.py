"""What Whisper hears in recordings that came with no words."""

from dataclasses import dataclass
from itertools import islice

import torch

from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.phonemes.material import Pieces

LANGUAGES = ("en", "es", "fr", "de", "it")


@dataclass(frozen=True)
class Transcript:
    language: str
    text: str

    @property
    def has_words(self) -> bool:
        """On music with no voice Whisper makes up a short phrase, or loops on one."""
        return len(set(self.text.lower().split())) >= 10


def transcribe(pieces: Pieces, whisper: str, device: torch.device) -> dict[str, Transcript]:
    """A piece in a language that Timbrel cannot pronounce is taken for English; its words then fail to align."""
    from transformers import GenerationMixin, WhisperForConditionalGeneration, WhisperProcessor

    on_gpu = device.type == "cuda"
    precision = torch.half if on_gpu else torch.bfloat16
    processor = WhisperProcessor.from_pretrained(whisper)
    model = WhisperForConditionalGeneration.from_pretrained(whisper, dtype=precision).to(device)  # type: ignore[arg-type]
    transcripts = {}
    names = iter(pieces)
    while batch := list(islice(names, 128 if on_gpu else 8)):
        sounds = [pieces[name] for name in batch]
        features = processor.feature_extractor(
            sounds, sampling_rate=SAMPLE_RATE, return_tensors="pt", device=device.type
        )
        with torch.no_grad():
            heard = model.get_encoder()(features.input_features.to(device, precision))
            tokens = model.detect_language(encoder_outputs=heard).tolist()
            guesses = [processor.tokenizer.convert_ids_to_tokens(token).strip("<|>") for token in tokens]
            languages = [guess if guess in LANGUAGES else "en" for guess in guesses]
            start = [
                ("<|startoftranscript|>", f"<|{code}|>", "<|transcribe|>", "<|notimestamps|>") for code in languages
            ]
            prompts = torch.tensor([processor.tokenizer.convert_tokens_to_ids(list(row)) for row in start])
            # Whisper's own `generate` is made for long audio, and would run the encoder again.
            said = GenerationMixin.generate(
                model, encoder_outputs=heard, decoder_input_ids=prompts.to(device), max_new_tokens=160
            )
        texts = processor.batch_decode(said, skip_special_tokens=True)
        transcripts |= dict(zip(batch, map(Transcript, languages, texts), strict=True))
    return transcripts
