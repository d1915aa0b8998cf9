"""From the chances of all places to one cursor that does not flicker."""

from timbrel.arrays import Floats
from timbrel.lyrics.tracker import Tracker

REACH = 6  # words that the cursor may move on at once
NEARBY = 0.2  # under this chance of being within reach, the singer is elsewhere
BEGUN = 0.45  # the share of that chance which must have reached a word
LINE_BEGUN = 0.7  # the same for a line's first word, which would stay lit through a whole solo
LINGERS = 0.25  # and the share which must be on that word or the next
SURE = 0.5  # the chance that a place out of reach needs
JUMP_FRAMES, BACK_FRAMES = 8, 20  # and for how long
TRUSTED_MOVES = 6  # after a jump, before the tracker takes the cursor's place for home


class Cursor:
    """Moves on a few words as soon as that is likely; goes back or far only when that has been clear for a while."""

    def __init__(self, tracker: Tracker) -> None:
        self.place = 0
        self.confidence = 1.0
        self._tracker = tracker
        self._openers = set(tracker.openers)
        self._elsewhere = 0  # frames for which the singer has clearly been out of the cursor's reach
        self._run = TRUSTED_MOVES  # moves forward since the last jump

    def update(self, chances: Floats) -> bool:
        """Take one frame's chances, and say whether the cursor moved."""
        place = self.place
        first = max(place - 2, 0)
        near = chances[first : place + REACH + 1].tolist()
        total, ahead = sum(near), near[place - first + 1 :]
        if total > NEARBY and sum(ahead) > self._begun(place) * total:
            return self._move_on(ahead, total)
        if sum(near[place - first :]) > NEARBY:
            self._elsewhere = 0
            return False
        return self._move_away(chances)

    def put(self, place: int, confidence: float = 1.0) -> None:
        self.place, self.confidence = place, confidence
        self._elsewhere = 0

    def _begun(self, place: int) -> float:
        """The share that the word after `place` needs."""
        return LINE_BEGUN if place in self._openers else BEGUN

    def _move_on(self, ahead: list[float], total: float) -> bool:
        """Go to the last word that has likely begun, unless it is only on the way to a likelier line."""
        left = sum(ahead)
        for place, chance in enumerate(ahead, self.place + 1):
            if left - chance <= self._begun(place) * total:
                if sum(ahead[place - self.place - 1 :][:2]) < LINGERS * total:
                    return False
                self._run += 1
                self.put(place, left)
                if self._run >= TRUSTED_MOVES:
                    self._tracker.expect_near(place)
                return True
            left -= chance
        return False

    def _move_away(self, chances: Floats) -> bool:
        best = int(chances.argmax())
        around = float(chances[max(best - 1, 0) : best + 2].sum())
        # A first word that is lit too soon is where a reader wants to be.
        early = best == self.place - 1 and best in self._openers
        if early or not best or best == self.place or around < SURE or self._tracker.resting() > 0.5:
            return False
        self._elsewhere += 1
        slipped = 0 < self.place - best <= REACH
        if self._elsewhere < (BACK_FRAMES if slipped else JUMP_FRAMES):
            return False
        if abs(self.place - best) > REACH:
            self._run = 0
        self.put(best, around)
        return True
