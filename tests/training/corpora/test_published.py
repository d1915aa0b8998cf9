"""NSynth and TIMIT, as small corpora in their own layouts."""

import json

import numpy as np
import pytest
import soundfile

from timbrel.audio.file import read_audio
from timbrel.errors import TimbrelError
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.tones import read_tones

SOUND = 0.3 * np.sin(np.arange(8000) / 5)
PHONES = "0 1600 h#\n1600 2400 bcl\n2400 3200 b\n3200 4800 ix\n4800 5600 n\n5600 6400 ux\n6400 7200 axr\n7200 8000 h#\n"


@pytest.fixture
def nsynth(tmp_path):
    for number, part in enumerate(("train", "valid", "test")):
        (tmp_path / f"nsynth-{part}/audio").mkdir(parents=True)
        notes = {}
        for family in ("guitar", "keyboard", "synth_lead"):
            instrument = f"{family}_acoustic_00{number}"
            notes[f"{instrument}-060-100"] = {
                "instrument_family_str": family,
                "instrument_str": instrument,
                "pitch": 60,
            }
            soundfile.write(tmp_path / f"nsynth-{part}/audio/{instrument}-060-100.wav", SOUND, 16000)
        (tmp_path / f"nsynth-{part}/examples.json").write_text(json.dumps(notes))
    return tmp_path


def write_timit(folder, case=str.upper):
    for name in ("train/dr1/fcjf0/si648", "train/dr1/fcjf0/sa1", "train/dr2/mabc0/sx10", "test/dr1/mdab0/si1039"):
        (folder / case(name)).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / case(f"{name}.wav"), SOUND, 16000, format="NIST")
        (folder / case(f"{name}.phn")).write_text(PHONES)
        (folder / case(f"{name}.txt")).write_text("0 8000 Binoor.\n")
    return folder


def test_nsynth_keeps_its_splits_and_instruments_and_takes_a_label_map(nsynth):
    tones = read_tones(nsynth, label_map={"keyboard": "piano", "synth_lead": ""})
    assert {(tone.label, tone.source, tone.split) for tone in tones} == {
        (label, f"{family}_acoustic_00{number}", split)
        for label, family in (("guitar", "guitar"), ("piano", "keyboard"))
        for number, split in enumerate(("train", "dev", "test"))
    }
    assert all(tone.path.is_file() for tone in tones)


def test_one_part_of_nsynth_alone_is_for_training(nsynth):
    assert {tone.split for tone in read_tones(nsynth / "nsynth-test")} == {"train"}


@pytest.mark.parametrize("text", ["[1]", '{"note": {}}', '{"note":'])
def test_a_damaged_nsynth_index_is_named(nsynth, text):
    (nsynth / "nsynth-valid/examples.json").write_text(text)
    with pytest.raises(TimbrelError, match=r"nsynth-valid.*does not list"):
        read_tones(nsynth)


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_timit_keeps_its_splits_and_speakers_without_the_shared_sentences(tmp_path, case):
    takes = read_singing(write_timit(tmp_path, case), label_map={"bcl": "b"})
    assert [(take.song, take.split) for take in takes] == [("MDAB0", "test"), ("FCJF0", "train"), ("MABC0", "train")]
    assert takes[0].phones[3] == (0.2, 0.3, "IH")
    assert [span.label for span in takes[0].phones] == ["none", "B", "B", "IH", "N", "UW", "ER", "none"]
    assert read_audio(takes[0].path, 16000) == pytest.approx(SOUND, abs=1e-3)


def test_a_damaged_timit_line_is_named(tmp_path):
    (write_timit(tmp_path) / "TEST/DR1/MDAB0/SI1039.PHN").write_text("0 1600 h#\n0.1 0.2 b\n")
    with pytest.raises(TimbrelError, match=r"line 2 of .*SI1039\.PHN"):
        read_singing(tmp_path)
