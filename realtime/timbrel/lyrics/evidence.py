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
NEIGHBOUR_SHARE = 0.1
OTHER_VOWEL_SHARE = 0.03
PRIOR_POWER = 0.7  # how far posteriors are divided by their priors
PHONE_FLOOR, VOICE_FLOOR = 0.1, 0.02  # no frame alone can rule out a phone, or a voice

FRAME_WEIGHT = 0.27  # neighbouring frames repeat their errors, so each counts for less against durations and skips
SILENCE_WEIGHT = 1.2
LEAN_REACH, LEAN_PRIOR_FRAMES, LEAN_DISCOUNT = 500, 100, 0.8
STEADY_REACH, UNWRITTEN_SHARE, UNWRITTEN_COST = 10, 0.85, 0.1
CHANGE_FRAMES, CHANGE_REACH = 4, 75


def _confusions(neighbour_share: float) -> Floats:
    """Row p: how much a frame heard as each phone speaks for p."""
    near = np.zeros((SILENCE, SILENCE))
    for group in NEIGHBOURS:
        columns = [COLUMNS[phone] for phone in group.split()]
        near[np.ix_(columns, columns)] = 1
    np.fill_diagonal(near, 0)
    vowels = np.array([phone in VOWELS for phone in PHONES])
    weights = np.eye(SILENCE) + neighbour_share * near + OTHER_VOWEL_SHARE * np.outer(vowels, vowels)
    return weights / weights.sum(axis=1, keepdims=True)


class Likelihoods:
    """Turns posteriors into likelihood ratios against "any voice or none", for any chunking of a stream."""

    def __init__(
        self,
        priors: Sequence[float],
        *,
        labels: Sequence[str] = PHONE_LABELS,
        step: float = STEP,
        neighbour_share: float = NEIGHBOUR_SHARE,
    ) -> None:
        # A user's model may lack some phones, or order them differently.
        select = np.array([[label == known for known in PHONE_LABELS] for label in labels], np.float32)
        self._select = select
        shares = np.maximum(np.asarray(priors) @ select, 1e-4)[:SILENCE]
        shares = shares / shares.sum()
        scale = shares**-PRIOR_POWER
        scale /= shares @ (shares * scale)
        self._mix = (_confusions(neighbour_share) * scale).T.astype(np.float32)
        self._ratio = STEP / step
        self._rows_in = self._rows_out = 0

    def __call__(self, posteriors: Floats) -> Floats:
        """`(n, labels)` at the model's step, to `(m, ANY_VOICE + 1)` at the search's."""
        heard = self._retime(posteriors).astype(np.float32) @ self._select
        voice = heard[:, :SILENCE].sum(axis=1, keepdims=True)
        ratios = np.empty((len(heard), ANY_VOICE + 1), np.float32)
        sung = voice + VOICE_FLOOR
        ratios[:, :SILENCE] = ((heard[:, :SILENCE] / (voice + 1e-9)) @ self._mix + PHONE_FLOOR) * sung
        ratios[:, SILENCE] = heard[:, SILENCE] + VOICE_FLOOR
        ratios[:, ANY_VOICE:] = sung
        return ratios

    def _retime(self, rows: Floats) -> Floats:
        """The rows in force at the middles of the search's frames."""
        if self._ratio == 1:
            return rows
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
        self.scores = np.zeros((ANY_VOICE + 1, self.frames), np.float32)
        steady = np.zeros(self.frames, np.float32)
        voice_around = _sums_around(self.voice, LEAN_REACH) + LEAN_PRIOR_FRAMES
        for column in range(SILENCE):
            ratio = ratios[:, column] / ratios[:, ANY_VOICE]
            # A band or a voice can lean towards a phone for a whole passage, which says nothing of the words.
            lean = (_sums_around(ratio * self.voice, LEAN_REACH) + LEAN_PRIOR_FRAMES) / voice_around
            self.scores[column] = np.log(ratio) - LEAN_DISCOUNT * np.log(lean)
            np.maximum(steady, _sums_around(self.scores[column], STEADY_REACH), out=steady)
        # Singing without known words scores nearly as the best steady phone, so no word gains by taking it over.
        unwritten = UNWRITTEN_SHARE * steady / (2 * STEADY_REACH + 1) - UNWRITTEN_COST
        self.scores[SILENCE] = SILENCE_WEIGHT * np.log(ratios[:, SILENCE] / ratios[:, ANY_VOICE])
        self.scores[SILENCE] += _wordlessness(ratios, self.voice)
        self.scores[:ANY_VOICE] -= np.maximum(self.scores[SILENCE], unwritten)
        self.scores *= FRAME_WEIGHT
        self.best = self.scores[:ANY_VOICE].max(axis=0)


def _wordlessness(ratios: Floats, voice: Floats) -> Floats:
    """How much less the phones change around each frame than in the song's singing at large, as a log ratio.

    An instrument that is taken for a voice holds one vowel, where words keep changing.
    """
    roots = np.sqrt(ratios[:, :SILENCE] / ratios[:, :SILENCE].sum(axis=1, keepdims=True))
    change = np.zeros_like(voice)
    alike = np.einsum("tp,tp->t", roots[CHANGE_FRAMES:], roots[:-CHANGE_FRAMES])
    change[CHANGE_FRAMES:] = voice[CHANGE_FRAMES:] * voice[:-CHANGE_FRAMES] * np.maximum(1 - alike, 0)
    around = _sums_around(change, CHANGE_REACH) + 0.01
    return np.log(np.clip((around @ voice) / voice.sum() / around, 1, 20))


def _sums_around(values: Floats, reach: int) -> Floats:
    """Each value plus those up to `reach` before and after it."""
    running = np.cumsum(np.pad(values, (reach + 1, reach)), dtype=float)
    return (running[2 * reach + 1 :] - running[: -2 * reach - 1]).astype(np.float32)
