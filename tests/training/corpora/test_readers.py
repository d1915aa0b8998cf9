import pytest

from timbrel import TimbrelError
from timbrel.formats.spans import Span, write_spans
from timbrel_training.corpora.index import read_label_map, read_sounds
from timbrel_training.corpora.phones import fold_phone, paper_class
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.tones import read_tones

INDEX = "path,instrument,source,split\na/1.wav,piano,Érard,train\na/2.wav,guitar,Höfner,dev\n"


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def listed(tones):
    return [(tone.path.name, tone.label, tone.source, tone.split) for tone in tones]


@pytest.mark.parametrize(
    "saved",
    [
        INDEX.encode(),
        INDEX.replace("\n", "\r\n").replace("/", "\\").encode("utf-8-sig"),
        INDEX.replace(",", "\t").encode("utf-16"),
        (INDEX.replace(",", ";") + ";;;\n\n").encode(),
        INDEX.replace(",", ", ").replace("path", "Path").replace("dev", "Validation").encode(),
        ("sep=;\n" + INDEX.replace(",", ";")).encode(),
        ("My tones,,,\n\n" + INDEX).encode(),
    ],
)
def test_an_index_as_spreadsheets_save_it(tmp_path, saved):
    touch(tmp_path, "a/1.wav", "a/2.wav")
    (tmp_path / "index.csv").write_bytes(saved)
    assert listed(read_tones(tmp_path)) == [("1.wav", "piano", "Érard", "train"), ("2.wav", "guitar", "Höfner", "dev")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (INDEX.replace("2.wav", "3.wav"), "row 3.*3.wav.*not a file"),
        (INDEX.replace("guitar", ""), "2.wav no `instrument`"),
        (INDEX.replace("Érard", "Érard, Paris"), "row 2.*more cells"),
        (INDEX.replace("train", ""), "row 2.*no split"),
        (INDEX.splitlines()[0], "lists no recordings"),
        (INDEX.replace("path", "recording"), "`path` column"),
    ],
)
def test_a_wrong_index_is_refused(tmp_path, text, cause):
    touch(tmp_path, "a/1.wav", "a/2.wav")
    (tmp_path / "index.csv").write_text(text, encoding="utf-8")
    with pytest.raises(TimbrelError, match=cause):
        read_tones(tmp_path)


def test_one_folder_for_each_class(tmp_path):
    touch(tmp_path, "train/oud/mine/1.wav", "train/oud/2.FLAC", "train/oud/._2.wav", "test/Oud/3.mp3", "train/x/4.wav")
    (tmp_path / "map.csv").write_text("x,\nOud,lute\noud,lute\n")
    assert listed(read_tones(tmp_path, label_map=read_label_map(tmp_path / "map.csv"))) == [
        ("3.mp3", "lute", "Oud/3", "test"),
        ("2.FLAC", "lute", "oud/2", "train"),
        ("1.wav", "lute", "mine", "train"),
    ]
    assert {tone.label for tone in read_tones(tmp_path, classes=["OUD"])} == {"Oud"}
    with pytest.raises(TimbrelError, match="no class 'harp'"):
        read_tones(tmp_path, classes=["harp"])


@pytest.mark.parametrize("suffix", [".lab", ".TextGrid", ".txt"])
def test_phones_from_each_label_format(tmp_path, suffix):
    touch(tmp_path, "song.wav", "unlabelled.wav")
    typed = ["SP", "hh", "AH0", "q", "dx", "oh", "ax"]
    write_spans(tmp_path / f"song{suffix}", [Span(place, place + 1, label) for place, label in enumerate(typed)])
    [take] = read_singing(tmp_path)
    assert take.phones == [(0, 1, "none"), (1, 2, "HH"), (2, 3, "AH"), (4, 5, "D"), (5, 6, "AO"), (6, 7, "AH")]


def test_another_alphabet_needs_a_label_map(tmp_path):
    touch(tmp_path, "song.wav")
    write_spans(tmp_path / "song.lab", [Span(0, 1, "a"), Span(1, 2, "m"), Span(2, 3, "x")])
    with pytest.raises(TimbrelError, match=r"not ARPAbet.*--label-map"):
        read_singing(tmp_path)
    assert read_singing(tmp_path, label_map={"a": "AA", "x": ""})[0].phones == [(0, 1, "AA"), (1, 2, "M")]


def test_folding():
    assert [fold_phone(typed) for typed in ("tr", "dr", "uw0", "AP", "vf", "1")] == ["T", "D", "UW", "none", None, None]
    assert [paper_class(typed) for typed in ("ah", "ax", "EY1", "s")] == ["a", "oe", "e", None]


def test_sounds_keep_to_their_split(tmp_path):
    touch(tmp_path, "1.wav", "2.wav")
    assert len(read_sounds(tmp_path, "dev")) == 2
    (tmp_path / "noise.csv").write_text("path,split\n1.wav,train\n2.wav,dev\n")
    assert read_sounds(tmp_path, "train") == [tmp_path / "1.wav"]
