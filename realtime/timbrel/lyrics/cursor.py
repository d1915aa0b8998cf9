"""From the chances of all places to one cursor that does not flicker."""

from timbrel.arrays import Floats

C = dict(on=0.5, open=0.7, reach=6, near=0.2, jump=0.8, jf=8, back=25, of=3, bj=0.9)


class Cursor:
    """Moves on a few words as soon as that is likely; goes back or far only when that has been clear for a while."""

    def __init__(self, openers: set[int], place: int = 0) -> None:
        self.place = place
        self.confidence = 1.0
        self._openers = openers
        self._elsewhere = 0  # frames for which the singer has clearly been out of the cursor's reach
        self._opening = 0  # frames for which a new line has seemed to begin

    def update(self, chances: Floats) -> bool:
        """Take one frame's chances, and say whether the cursor moved."""
        place = self.place
        first = max(place - 2, 0)
        near = chances[first : place + C["reach"] + 1].tolist()
        total = sum(near)
        ahead = near[place - first + 1 :]
        if total > C["near"]:
            left = sum(ahead)
            opening = place in self._openers
            if left > (C["open"] if opening else C["on"]) * total:
                self._opening += 1
                if not opening or self._opening >= C["of"]:
                    for chance in ahead:
                        place += 1
                        confidence, left = left, left - chance
                        if left <= (C["open"] if place in self._openers else C["on"]) * total:
                            break
                    return self._move(place, confidence)
            else:
                self._opening = 0

        if near[place - first] + sum(ahead) > 1 - C["jump"]:
            self._elsewhere = 0
            return False
        best = int(chances.argmax())
        if best == place - 1 and best in self._openers:
            return False  # on a line's first word too soon, which is where a reader wants to be
        around = float(chances[max(best - 1, 0) : best + 2].sum())
        if around < 0.4:
            return False
        self._elsewhere += 1
        slipped = 0 < place - best <= C["reach"]
        return self._elsewhere >= (C["back"] if slipped else C["jf"]) and self._move(best, around)

    def put(self, place: int) -> None:
        """Show `place` on an operator's word, though its word has yet to be sung."""
        self._move(place, 1.0)

    def _move(self, place: int, confidence: float) -> bool:
        moved = place != self.place
        self.place, self.confidence = place, confidence
        self._elsewhere = self._opening = 0
        return moved
