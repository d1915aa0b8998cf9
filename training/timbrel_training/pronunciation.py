"""Remake the English pronunciation data: pack CMUdict, and train the guesser for words that it lacks.

python -m timbrel_training.pronunciation cmudict.dict
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import click
import numpy as np

from timbrel.arrays import Floats, Ints
from timbrel.labels import PHONES
from timbrel.lyrics.pronunciation.dictionary import DICTIONARY_PATH, Phones, pack
from timbrel.lyrics.pronunciation.guesser import (
    HISTORY,
    LETTERS,
    WEIGHTS_PATH,
    Guesser,
    history_inputs,
    letter_inputs,
)

Entries = Mapping[str, Sequence[Phones]]

CHUNKS = ("", *PHONES, *(f"{first} {second}" for first in PHONES for second in PHONES))
HELD_OUT_ONE_IN = 40


def read_cmudict(path: Path) -> dict[str, list[Phones]]:
    """Plain words and their pronunciations, without stress."""
    entries: dict[str, list[Phones]] = defaultdict(list)
    for word, row in re.findall(r"^([a-z']+)(?:\(\d\))? ([^#\n]+)", path.read_text("utf-8"), re.M):
        if (phones := tuple(re.sub(r"\d", "", row).split())) not in entries[word]:
            entries[word].append(phones)
    return dict(entries)


def pair_letters(entries: Entries, rounds: int = 6) -> dict[str, Ints]:
    """The chunk that each letter of each word sounds as, found by expectation-maximisation."""
    by_shape = defaultdict(list)
    for word, (phones, *_) in entries.items():
        if len(phones) <= 2 * len(word):
            by_shape[len(word), len(phones)].append(word)
    batches = [
        (
            np.array([[LETTERS.index(letter) for letter in word] for word in words]),
            _chunks_ending_at(np.array([[PHONES.index(phone) for phone in entries[word][0]] for word in words])),
        )
        for words in by_shape.values()
    ]
    odds = np.tile([0.3 if not chunk else 0.02 if " " in chunk else 1.0 for chunk in CHUNKS], (len(LETTERS), 1))
    for _ in range(rounds):
        counts = np.full(odds.size, 1e-9)
        for letters, chunks in batches:
            cells = letters[:, :, None, None] * len(CHUNKS) + chunks[:, None]
            counts += np.bincount(cells.ravel(), _step_shares(odds.ravel()[cells]).ravel(), odds.size)
        odds = counts.reshape(odds.shape) / counts.reshape(odds.shape).sum(axis=1, keepdims=True)
    paired: dict[str, Ints] = {}
    for words, (letters, chunks) in zip(by_shape.values(), batches, strict=True):
        paired |= dict(zip(words, _best_chunks(odds[letters[:, :, None, None], chunks[:, None]], chunks), strict=True))
    return paired


def _chunks_ending_at(phones: Ints) -> Ints:
    """The chunks of 0, 1 and 2 phones that end at each position: (words, 3, phones + 1)."""
    chunks = np.zeros((len(phones), 3, phones.shape[1] + 1), int)
    chunks[:, 1, 1:] = 1 + phones
    chunks[:, 2, 2:] = 1 + len(PHONES) * (1 + phones[:, :-1]) + phones[:, 1:]
    return chunks


def _arrivals(odds: Floats, combine: np.ufunc) -> Floats:
    """The odds of reaching each step, given each step's own: (words, letters, 3, phones + 1)."""
    arrivals = np.zeros_like(odds)
    reached = np.zeros_like(odds[:, 0, 0])
    reached[:, 0] = 1
    for i in range(odds.shape[1]):
        for size in range(3):
            arrivals[:, i, size, size:] = reached[:, : reached.shape[1] - size] * odds[:, i, size, size:]
        reached = combine.reduce(arrivals[:, i], axis=1)
    return arrivals


def _step_shares(odds: Floats) -> Floats:
    shares = _arrivals(odds, np.add)
    onward = np.zeros_like(odds[:, 0, 0])
    onward[:, -1] = 1 / shares[:, -1, :, -1].sum(axis=1)
    for i in reversed(range(odds.shape[1])):
        shares[:, i] *= onward[:, None]
        leaving, onward = odds[:, i] * onward[:, None], np.zeros_like(onward)
        for size in range(3):
            onward[:, : onward.shape[1] - size] += leaving[:, size, size:]
    return shares


def _best_chunks(odds: Floats, chunks: Ints) -> Ints:
    # Of a doubled letter, the first sounds: the small bonus breaks such ties the same way every time.
    odds[:, :, 0] *= 1 + 1e-3 * np.arange(odds.shape[1])[:, None]
    arrivals = _arrivals(odds, np.maximum)
    words, at = np.arange(len(odds)), np.full(len(odds), odds.shape[3] - 1)
    best = np.zeros(odds.shape[:2], int)
    for i in reversed(range(odds.shape[1])):
        size = arrivals[words, i, :, at].argmax(axis=1)
        best[:, i] = chunks[words, size, at]
        at -= size
    return best


def train_guesser(entries: Entries, *, epochs: int = 8, width: int = 256, rarest: int = 20) -> dict[str, np.ndarray]:
    """Weights for a `Guesser`. Words with a chunk seen under `rarest` times, mostly initials, are left out."""
    import torch

    paired = pair_letters(entries)
    seen = Counter(np.concatenate(list(paired.values())).tolist())
    kept = [0, *sorted(chunk for chunk, count in seen.items() if chunk and count >= rarest)]
    numbers = np.full(len(CHUNKS), -1)
    numbers[kept] = range(len(kept))
    rows = []
    for word, chunks in paired.items():
        if (chosen := numbers[chunks[::-1]]).min() >= 0:
            history = np.r_[[0] * HISTORY, chosen][np.arange(len(word))[:, None] + np.arange(HISTORY)]
            rows.append(np.column_stack([letter_inputs(word), history_inputs(history, len(kept)), chosen]))
    examples = torch.from_numpy(np.concatenate(rows))

    torch.manual_seed(0)
    table = torch.nn.EmbeddingBag(int(history_inputs(np.array(len(kept)), len(kept))[-1]), width, mode="sum")
    torch.nn.init.normal_(table.weight, std=0.1)
    hidden, output = torch.nn.Linear(width, width), torch.nn.Linear(width, len(kept))
    network = torch.nn.Sequential(table, torch.nn.ReLU(), hidden, torch.nn.ReLU(), output)
    batch = 512
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, epochs * -(-len(examples) // batch), pct_start=0.1)
    for _ in range(epochs):
        for some in examples[torch.randperm(len(examples))].split(batch):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(network(some[:, :-1]), some[:, -1]).backward()
            optimizer.step()
            schedule.step()
    tensors = {
        "table": table.weight,
        "hidden": hidden.weight.T,
        "hidden_bias": hidden.bias,
        "output": output.weight.T,
        "output_bias": output.bias,
    }
    weights = {name: tensor.detach().numpy().astype(np.float16, order="C") for name, tensor in tensors.items()}
    return weights | {"chunks": np.array([CHUNKS[chunk] for chunk in kept])}


def edit_distance(first: Sequence[str], second: Sequence[str]) -> int:
    row = list(range(len(second) + 1))
    for i, one in enumerate(first, 1):
        above, row = row, [i]
        for j, other in enumerate(second):
            row.append(min(above[j] + (one != other), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def error_rates(guesser: Guesser, entries: Entries) -> tuple[float, float]:
    """The shares of words and of phones that are wrong, against each word's nearest pronunciation."""
    errors = []
    for word, truths in entries.items():
        guess = guesser(word)
        errors.append(min((edit_distance(guess, truth), len(truth)) for truth in truths))
    wrong, lengths = np.transpose(errors)
    return float(np.mean(wrong > 0)), float(wrong.sum() / lengths.sum())


@click.command(help=__doc__)
@click.argument("cmudict", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--epochs", default=8, show_default=True)
def command(cmudict: Path, epochs: int) -> None:
    entries = read_cmudict(cmudict)
    DICTIONARY_PATH.write_bytes(pack(entries))
    # Splitting by the first five letters keeps a word's plurals and tenses on its own side.
    held_out = {word: each for word, each in entries.items() if zlib.crc32(word[:5].encode()) % HELD_OUT_ONE_IN == 0}
    weights = train_guesser({word: each for word, each in entries.items() if word not in held_out}, epochs=epochs)
    np.savez(WEIGHTS_PATH, allow_pickle=False, **weights)
    words, phones = error_rates(Guesser(weights), held_out)
    click.echo(
        f"{len(entries)} words; on {len(held_out)} held out, {words:.1%} of words and {phones:.1%} of phones wrong"
    )


if __name__ == "__main__":
    command()
