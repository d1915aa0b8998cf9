"""Timed lyrics as other programs and people write them."""

import json
from pathlib import Path

import pytest

from support.timed_lyrics import A, B, two_lines
from timbrel import Alignment, TimbrelError
from timbrel.lyrics.alignment import Note

CHART = "#TITLE:Boats\n#ARTIST:Ann\n#MP3:a.mp3\n#BPM:150,0\n#GAP:1000\n"


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "song.any").write_bytes(text.encode(encoding))
        return Alignment.load(tmp_path / "song.any")

    return load


def timed(items):
    return [(item.text, round(item.start, 3), round(item.end, 3)) for item in items]


def test_stacked_stamps(load):
    lines = load(f"[00:05.00][00:30.00]{B}\n[00:15.00]{A}").lines
    assert [(line.text, line.start) for line in lines] == [(B, 5), (A, 15), (B, 30)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_byte_order_marks_and_code_pages(load, encoding):
    assert timed(load(f"[00:01.00]{A} café\r\n[00:03.00]\r\n", encoding).lines) == [(f"{A} café", 1, 3)]


@pytest.mark.parametrize(
    "stamp", ["[01:01.5]", "[01:01.50]", "[1:01.500]", "[01:01:50]", "[01:01,50] ", "[00:01:01.50]"]
)
def test_lrc_stamps(load, stamp):
    assert [(line.text, line.start) for line in load(stamp + A).lines] == [(A, 61.5)]


def test_a_positive_lrc_offset_is_earlier(load):
    assert timed(load("[offset:+500]\n[00:02]<00:02.00>paper <00:03.00>boats<00:04.00>").words) == [
        ("paper", 1.5, 2.5),
        ("boats", 2.5, 3.5),
    ]


def test_srt_as_it_comes(load):
    text = f"1\n0:00:01.5 --> 0:00:02,000 X1:40\n<i>♪ {A} ♪</i>\n\n\n2\n00:00:03,000 --> 00:00:04,000\n{{\\an8}}1999\n"
    assert timed(load(text).lines) == [(A, 1.5, 2), ("1999", 3, 4)]


def test_webvtt_names_notes_and_voices(load):
    text = (
        "WEBVTT\nKind: captions\n\nNOTE hello\n\nfirst\n00:01.000 --> 00:03.000 align:start\n"
        "<v Ann>pa<00:01.500>per &amp; <00:02.000><c>boats</c>\n\nNOTE again\n\nsecond\n00:04.000 --> 00:05.000\nhome\n"
    )
    alignment = load(text)
    assert [(line.text, line.singer) for line in alignment.lines] == [("paper & boats", "Ann"), ("home", None)]
    assert timed(alignment.words) == [("paper", 1, 2), ("boats", 2, 3), ("home", 4, 5)]


@pytest.mark.parametrize(("first", "second"), [("00:01:02.000", "00:01:03.000"), ("1:02.0", "63"), ("62s", "63000ms")])
def test_ttml_spans(load, first, second):
    line = load(
        f'<tt xmlns="http://www.w3.org/ns/ttml"><body><p begin="{first}" end="65"><span begin="{first}" end="62.5">'
        f'pa</span><span begin="62.5" end="{second}">per</span> <span begin="63" end="63.2">&amp;</span> '
        '<span begin="64" end="65">boats</span><span role="x-translation">bateaux</span></p></body></tt>'
    ).lines[0]
    assert (line.text, timed(line.words)) == ("paper & boats", [("paper", 62, 63), ("boats", 64, 65)])


def test_w3c_ttml_counts_from_the_parent(load):
    text = (
        '<tt><body><p begin="10s" end="12s"><span begin="0s" end="1s">a</span> <span begin="1s" dur="1s">b</span></p>'
    )
    assert timed(load(text + "</body></tt>").words) == [("a", 10, 11), ("b", 11, 12)]


@pytest.mark.parametrize("notes", ["pa|per|~| boats", "pa|per|~ |boats "])
@pytest.mark.parametrize("padding", ["", " "])
def test_ultrastar_spaces_before_or_after(load, notes, padding):
    rows = "".join(
        f"{kind} {10 * i} 5 {i} {text}\n" for i, (kind, text) in enumerate(zip(":*:F", notes.split("|"), strict=True))
    )
    alignment = load((CHART + rows + "E\n: 90 1 1 ignored\n").replace("\n", padding + "\n"))
    assert timed(alignment.words) == [("paper", 1, 3.5), ("boats", 4, 4.5)]
    assert [[note.pitch for note in syllable.notes] for syllable in alignment.syllables] == [[60], [61, 62], [None]]


def test_ultrastar_relative_beats(load):
    assert timed(load(CHART + "#RELATIVE:yes\n: 0 5 0 a\n- 8 20\n: 0 5 0 b\nE").lines) == [("a", 1, 1.5), ("b", 3, 3.5)]


def test_a_textgrid_with_only_words(load):
    text = (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n1\n"IntervalTier"\n"words"\n0\n9\n3\n'
    )
    assert timed(load(text + '0\n1\n"paper"\n1\n8\n""\n8\n9\n"boats"\n').lines) == [("paper", 0, 1), ("boats", 8, 9)]


def test_version_1_json_opens_whole():
    path = Path(__file__).with_name("alignment-v1.json")
    alignment = Alignment.load(path)
    assert alignment.syllables[0].notes == (Note(12, 12.2, 60, golden=True), Note(12.2, 12.4, None, rap=True))
    assert json.loads(alignment.dumps()) == json.loads(path.read_text())


def edited(load, change):
    document = json.loads(two_lines().dumps())
    change(document["lines"][0])
    return load(json.dumps(document)).lines[0]


def test_an_edit_to_one_level_of_the_json_reaches_the_others(load):
    line = edited(load, lambda line: line["words"][0].update(start=11.5))
    assert (line.start, timed(line.words[0].syllables)) == (11.5, [("pa", 11.5, 12), ("per", 12, 12.5)])
    line = edited(load, lambda line: line.update(start=13, end=15.5))
    assert [word.start for word in line.words] == [13, 13.5, 14, 14.5, 15]
    for change in (
        lambda line: line["words"][1].update(text="boat"),
        lambda line: line.update(text=A.replace("boats", "boat")),
    ):
        line = edited(load, change)
        assert (line.text, line.words[1].syllables[0].text) == ("paper boat along the drain", "boat")


def test_words_can_be_added_and_taken_out(load):
    line = edited(load, lambda line: line.update(text="paper boats all along the drain"))
    assert [word.text for word in line.words] == line.text.split() == ["paper", "boats", "all", "along", "the", "drain"]
    assert [word.start for word in line.words if word.text in ("paper", "the")] == [12, 13.5]
    line = edited(load, lambda line: line.update(text="paper along the drain"))
    assert [word.start for word in line.words] == [12, 13, 13.5, 14]
    line = edited(load, lambda line: line["words"].append({"text": "home", "start": 14.5, "end": 15}))
    assert (line.text, line.end) == (f"{A} home", 15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (A, "no timed lyrics"),
        ("[00:01.00]\n", "no lyrics"),
        ("[00:01.00]a\n[00:0x.00]b", "not of the form"),
        ("[offset:soon]\n[00:01.00]a", "milliseconds"),
        ("1\n00:00:05,000 --> 00:00:04,000\na", "line 2 ends before"),
        ('{"version": 2, "lines": []}', "version 2"),
        ('{"version": 1, "lines": [', "damaged"),
        ('{"version": 1, "lines": [{"text": "a", "start": "1", "end": 2}]}', 'line 1: "start"'),
        ('{"version": 1, "lines": [{"text": "a", "start": NaN, "end": 2}]}', "line 1"),
        ("<tt><body>", "damaged"),
        ('<?xml version="1.0"?><!DOCTYPE tt [<!ENTITY a "b">]><tt/>', "DOCTYPE"),
        ("#BPM:0\n: 0 1 0 a", "BPM"),
        ("#TITLE:a\n: 0 1 0 a", "BPM is missing"),
        (CHART + ": 0 1 0 a\n: 2 x 0 b", "line 7"),
        ("#VERSION:2.0.0\n" + CHART, "version 2"),
    ],
)
def test_refusals_name_the_file_and_the_cause(load, text, cause):
    with pytest.raises(TimbrelError, match=f"song.any.*{cause}"):
        load(text)
