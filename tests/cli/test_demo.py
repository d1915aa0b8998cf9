from collections import Counter
from itertools import pairwise

from support.command import json_lines

PARTS = ["piano", "guitar", "flute", "trumpet", "drums"]
PART_SECONDS = 2.65


def test_each_part_of_the_clip_gets_its_instrument(timbrel_cli):
    run = timbrel_cli("demo", "--json")
    assert run.returncode == 0
    seconds = [Counter() for _ in PARTS]
    for event, following in pairwise([*json_lines(run.stdout), {"time": len(PARTS) * PART_SECONDS + 0.45}]):
        if event["label"] != "none":
            seconds[int((event["time"] - 0.3) / PART_SECONDS)][event["label"]] += following["time"] - event["time"]
    assert [part.most_common(1)[0][0] for part in seconds] == PARTS
