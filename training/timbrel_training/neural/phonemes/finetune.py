"""More training for a shipped phoneme network, on a user's own singing or timed songs."""

import hashlib
from pathlib import Path

import torch

from timbrel.errors import TimbrelError
from timbrel.lyrics.aligner import DEFAULT_MODEL, hear
from timbrel.lyrics.hearing import load_phoneme_model
from timbrel.lyrics.text import parse_lyrics
from timbrel_training.corpora.index import TRAIN, in_split, read_sounds
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.songs import Song, read_songs
from timbrel_training.neural.bank import SAMPLE_RATE
from timbrel_training.neural.loop import Budget, best_device
from timbrel_training.neural.phonemes.labelling import as_labelled, corrected_targets
from timbrel_training.neural.phonemes.lessons import teach
from timbrel_training.neural.phonemes.material import Labelled, decode, read_labelled
from timbrel_training.neural.phonemes.shipping import EXAMPLES, load_network, save_network
from timbrel_training.neural.phonemes.studio import Studio, Voice
from timbrel_training.neural.phonemes.tape import Tape

LEARNING_RATE = 2e-5  # low, so that a few songs do not wipe out the rest


def finetune(
    data: Path, output: Path, *, model: str, steps: int, batch_size: int, accompaniment: Path | None = None
) -> None:
    """A run that was stopped goes on from a checkpoint beside `output`, if it is given the same arguments."""
    network = load_network(load_phoneme_model(model))
    device = best_device()
    torch.manual_seed(0)
    if any(data.rglob("song.txt")) or any(data.rglob("words.csv")):
        voice = Voice(Tape.of([_label_song(song) for song in read_songs(data)], device), 1, (-2, 2), mixed=True)
    elif takes := in_split(read_singing(data), TRAIN):
        voice = Voice(Tape.of(read_labelled(takes), device), 1, (-2, 2))
    else:
        raise TimbrelError(f"{data} has no recordings in its train split")
    studio = Studio([voice], device, bands=decode(read_sounds(accompaniment)) if accompaniment else ())

    job = repr((data.resolve(), model, steps, batch_size, accompaniment)).encode()
    checkpoint = output.with_name(f"{output.stem}-{hashlib.sha256(job).hexdigest()[:8]}.checkpoint")
    network.to(device)
    teach(network, studio, Budget(steps), learning_rate=LEARNING_RATE, batch_size=batch_size, checkpoint=checkpoint)
    summary = f"{Path(model).name}, fine-tuned on {data.resolve().name}"
    save_network(network, output, examples=studio.batch(EXAMPLES)[0], summary=summary)
    checkpoint.unlink()


def _label_song(song: Song) -> Labelled:
    """The chart gives the words and where each line is; the two-sided model places the phones."""
    [audio] = decode([song.audio])
    heard = hear(audio, model=DEFAULT_MODEL, sample_rate=SAMPLE_RATE)
    texts = [line for line in song.lyrics.splitlines() if any(map(str.isalnum, line))]
    starts = [max(song.starts[song.lines.index(number)], 0) for number in sorted(set(song.lines))]
    stamped = "".join(
        f"[{start // 60:02.0f}:{start % 60:05.2f}]{text}\n" for start, text in zip(starts, texts, strict=True)
    )
    targets, _ = corrected_targets(heard.posteriors, heard.info.priors, parse_lyrics(stamped), sure=True)
    return as_labelled(audio, targets)
