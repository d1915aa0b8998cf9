"""From the chances of all places to one cursor that does not flicker."""

from timbrel.arrays import Floats
from timbrel.lyrics.tracker import Tracker

C = dict(on=0.5, open=0.7, reach=6, near=0.2, jump=0.8, jf=8, back=25, of=3, own=0.25, sure=0.5)


class Cursor:
    """Moves on a few words as soon as that is likely; goes back or far only when that has been clear for a while."""

    def __init__(self, tracker: Tracker) -> None:
        self.place = 0
        self.confidence = 1.0
        self._tracker = tracker
        self._openers = set(tracker.openers)
        self._elsewhere = 0  # frames for which the singer has clearly been out of the cursor's reach
        self._opening = 0  # frames for which a new line has seemed to begin

    def update(self, chances: Floats) -> bool:
        """Take one frame's chances, and say whether the cursor moved."""
        place = self.place
        first = max(place - 2, 0)
        near = chances[first : place + C["reach"] + 1].tolist()
        total, ahead = sum(near), near[place - first + 1 :]
        if total > C["near"] and sum(ahead) > self._threshold(place) * total:
            self._opening += 1
            if place not in self._openers or self._opening >= C["of"]:
                return self._move_on(ahead, total)
        else:
            self._opening = 0
        if sum(near[place - first :]) > 1 - C["jump"]:
            self._elsewhere = 0
            return False
        return self._move_away(chances)

    def put(self, place: int, confidence: float = 1.0) -> None:
        self.place, self.confidence = place, confidence
        self._elsewhere = self._opening = 0

    def _threshold(self, place: int) -> float:
        return C["open"] if place in self._openers else C["on"]

    def _move_on(self, ahead: list[float], total: float) -> bool:
        """Go to the last word that has likely begun, unless it is only on the way to a likelier line."""
        left = sum(ahead)
        for place, chance in enumerate(ahead, self.place + 1):
            if left - chance <= self._threshold(place) * total:
                if sum(ahead[place - self.place - 1 :][:2]) < C["own"] * total:
                    return False
                self.put(place, left)
                return True
            left -= chance
        return False

    def _move_away(self, chances: Floats) -> bool:
        best = int(chances.argmax())
        around = float(chances[max(best - 1, 0) : best + 2].sum())
        # A first word that is lit too soon is where a reader wants to be.
        early = best == self.place - 1 and best in self._openers
        if early or not best or best == self.place or around < C["sure"] or self._tracker.resting() > 0.5:
            return False
        self._elsewhere += 1
        slipped = 0 < self.place - best <= C["reach"]
        if self._elsewhere < (C["back"] if slipped else C["jf"]):
            return False
        self.put(best, around)
        return True
