import csv
import json
from itertools import pairwise

import numpy as np
import pytest

from timbrel.formats import rhubarb
from timbrel.formats.spans import Span
from timbrel.labels import PHONE_LABELS
from timbrel.mouth import MouthDecoder, mouth_cues
from timbrel.recognize.metadata import ModelInfo

INFO = ModelInfo("phonemes", list(PHONE_LABELS), [1 / 40] * 40, ["waveform"], 0.02)


def posteriors(*parts, wrong_every=0):
    rows = np.eye(40)[[PHONE_LABELS.index(phone) for phone, seconds in parts for _ in range(round(50 * seconds))]]
    if wrong_every:
        rows[wrong_every::wrong_every] = np.eye(40)[PHONE_LABELS.index("F")]
    return 0.8 * rows + 0.2 / 40


def shapes(rows, **options):
    return "".join(event.shape for event in MouthDecoder(INFO, **options).decode(rows))


def test_shapes_come_promptly_without_flicker_for_any_chunking():
    rows = posteriors(("M", 0.5), ("AA", 0.5), ("UW", 0.5), ("none", 0.5), wrong_every=7)
    decoder = MouthDecoder(INFO)
    live = [(0.02 * (row + 1), event) for row in range(len(rows)) for event in decoder.decode(rows[row : row + 1])]
    assert [event for _, event in live] == MouthDecoder(INFO).decode(rows)
    assert "".join(event.shape for _, event in live) == "ADFX"
    assert [clock for clock, _ in live] == pytest.approx([0.05, 0.55, 1.05, 1.55], abs=0.05)


@pytest.mark.parametrize(("phone", "short", "long"), [("AH", "C", "CD"), ("L", "B", "BH"), ("N", "B", "BA")])
def test_a_held_phone_settles_into_another_shape(phone, short, long):
    assert (shapes(posteriors((phone, 0.1))), shapes(posteriors((phone, 0.5)))) == (short, long)


def test_basic_shapes_are_a_to_f():
    assert shapes(posteriors(("V", 0.2), ("L", 0.4), ("none", 0.2)), basic=True) == "ABCA"


def test_rhubarbs_files_are_gapless_and_a_diphthong_glides():
    mouths = MouthDecoder(INFO).decode(posteriors(("none", 0.2), ("OW", 1), ("none", 0.3)))
    cues = mouth_cues(mouths, [Span(0.2, 1.2, "OW")], 1.503)
    document = json.loads(rhubarb.render_json(cues, 1.503, sound_file="oh.wav"))
    assert document["metadata"] == {"soundFile": "oh.wav", "duration": 1.5}
    assert all(before["end"] == after["start"] for before, after in pairwise(document["mouthCues"]))
    rows = list(csv.reader(rhubarb.render_tsv(cues, 1.503).splitlines(), delimiter="\t"))
    assert rows == [["0.00", "X"], ["0.20", "E"], ["0.80", "F"], ["1.20", "X"], ["1.50", "X"]]
