"""From a model's posteriors to what each frame says for or against each sound."""

from collections.abc import Sequence

import numpy as np

from timbrel.arrays import Floats
from timbrel.labels import PHONE_LABELS, PHONES, VOWELS
from timbrel.lyrics.durations import STEP

# Columns: the phones, then no voice, then any voice at all.
SILENCE = len(PHONES)
ANY_VOICE = SILENCE + 1
COLUMNS = {phone: column for column, phone in enumerate(PHONES)}

# Singers, accents and other languages move a phone towards these neighbours.
NEIGHBOURS = (
    *("AA AH AO AW", "AA AE AY AH", "AE EH", "EH EY IH", "IH IY Y", "EY IY", "AH IH EH UH", "AO OW OY", "OW UH UW"),
    *("UW W", "ER R", "ER AH", "L OW", "M N NG", "P B", "T D", "K G", "F V", "TH DH", "S Z", "SH ZH CH JH"),
    *("D DH", "B V", "F TH"),
)

PARAMS = dict(
    near=0.1,
    vowel=0.03,
    floor=0.03,
    prior=0.7,
    vfloor=0.02,
    vweight=1.0,
    vbias=0.0,
    scale=0.4,
    filler=0.3,
    beta=0.7,
    fwin=9,
)


def _confusions() -> Floats:
    """Row p: how much a frame heard as each phone speaks for p."""
    near = np.zeros((SILENCE, SILENCE))
    for group in NEIGHBOURS:
        columns = [COLUMNS[phone] for phone in group.split()]
        near[np.ix_(columns, columns)] = 1
    np.fill_diagonal(near, 0)
    vowels = np.array([phone in VOWELS for phone in PHONES])
    weights = np.eye(SILENCE) + PARAMS["near"] * near + PARAMS["vowel"] * np.outer(vowels, vowels)
    return weights / weights.sum(axis=1, keepdims=True)


class Likelihoods:
    """Turns posteriors into likelihood ratios against "any voice or none", for any chunking of a stream."""

    def __init__(self, priors: Sequence[float], *, labels: Sequence[str] = PHONE_LABELS, step: float = STEP) -> None:
        # A user's model may lack some phones, or order them differently.
        select = np.array([[label == known for known in PHONE_LABELS] for label in labels], np.float32)
        self._select = select
        shares = np.maximum(np.asarray(priors) @ select, 1e-4)[:SILENCE]
        shares = shares / shares.sum()
        scale = shares ** -PARAMS["prior"]
        scale /= shares @ (shares * scale)
        self._mix = (_confusions() * scale).T.astype(np.float32)
        self._ratio = STEP / step
        self._rows_in = self._rows_out = 0

    def __call__(self, posteriors: Floats) -> Floats:
        """`(n, labels)` at the model's step, to `(m, ANY_VOICE + 1)` at the search's."""
        heard = self._retime(posteriors).astype(np.float32) @ self._select
        voice = heard[:, :SILENCE].sum(axis=1, keepdims=True)
        ratios = np.empty((len(heard), ANY_VOICE + 1), np.float32)
        sung = (voice + PARAMS["vfloor"]) ** PARAMS["vweight"] * np.exp(PARAMS["vbias"])
        ratios[:, :SILENCE] = ((heard[:, :SILENCE] / (voice + 1e-9)) @ self._mix + PARAMS["floor"]) * sung
        ratios[:, SILENCE] = (heard[:, SILENCE] + PARAMS["vfloor"]) ** PARAMS["vweight"]
        ratios[:, ANY_VOICE:] = sung
        return ratios

    def _retime(self, rows: Floats) -> Floats:
        """The rows in force at the middles of the search's frames."""
        first, self._rows_in = self._rows_in, self._rows_in + len(rows)
        frames = np.arange(self._rows_out, int(self._rows_in / self._ratio) + 1)
        picks = ((frames + 0.5) * self._ratio).astype(int)
        picks = picks[picks < self._rows_in]
        self._rows_out += len(picks)
        return rows[picks - first]


class Evidence:
    """A whole recording's likelihood ratios, as the search and the confidences read them.

    `scores`, `(columns, frames)`, are against the background: no voice, or singing that the lyrics lack.
    """

    def __init__(self, ratios: Floats) -> None:
        self.frames = len(ratios)
        self.voice = ratios[:, ANY_VOICE] / (ratios[:, ANY_VOICE] + ratios[:, SILENCE])
        self.logs = np.log(ratios.T, order="C")
        background = np.maximum(self.logs[SILENCE], self._unwritten() - PARAMS["filler"])
        self.scores = PARAMS["scale"] * (self.logs - background)
        self.scores[ANY_VOICE] = 0
        self.best = self.scores[: SILENCE + 1].max(axis=0)

    def _unwritten(self) -> Floats:
        """Singing without known words scores nearly as the best steady phone, so no word gains by taking it over."""
        steady = self.logs[ANY_VOICE].copy()
        window = np.full(PARAMS["fwin"], 1 / PARAMS["fwin"], np.float32)
        half = PARAMS["fwin"] // 2
        for row in self.logs[:SILENCE] - self.logs[ANY_VOICE]:
            mean = np.convolve(row, window)[half : half + self.frames]
            np.maximum(steady, self.logs[ANY_VOICE] + PARAMS["beta"] * mean, out=steady)
        return steady
