"""Each format, as an independent program reads it and as Timbrel reads it back."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pysubs2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.timed_lyrics import A, B, ffmpeg, ffprobe, timed_line, two_lines
from timbrel import Alignment, TimbrelError
from timbrel.formats.ass_style import Style
from timbrel.formats.fragments import Fragment, join_fragments
from timbrel.formats.lyrics import FORMATS, detect_format

WORD_FORMATS = [name for name in FORMATS if name not in ("lrc", "srt")]
AWKWARD = r'{\b1}a\Nb <i>c</i> & "d" --> [00:01.00]e ~f, &amp;'


def saved(alignment, path, **options):
    alignment.save(path, **options)
    return path


def read_back(alignment, name):
    text = alignment.dumps(name)
    return detect_format(text).loads(text)


def test_rounding_carries():
    alignment = Alignment((timed_line("paper", 59.9996), timed_line("boats", 79.093)))
    assert re.findall(r"\[(.*)\]\w", alignment.dumps("lrc")) == ["01:00.00", "01:19.09"]
    assert "<01:00.00>paper" in alignment.dumps("elrc")
    assert "00:01:00,000 -->" in alignment.dumps("srt")


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("suffix", [".lrc", ".srt", ".vtt"])
def test_ffmpeg_reads_the_lines(tmp_path, suffix):
    path = saved(two_lines(title="Boats"), tmp_path / f"song{suffix}")
    events = pysubs2.SSAFile.from_string(ffmpeg("-i", path, "-f", "ass", "-").decode())
    assert [(e.plaintext, e.start, e.end) for e in events if e.text] == [(A, 12000, 14500), (B, 18000, 20500)]


@pytest.mark.needs("ffmpeg")
def test_ffmpeg_reads_enhanced_lrc_and_its_tags(tmp_path):
    path = saved(two_lines(title="Boats", artist="Ann"), tmp_path / "song.lrc", format="elrc")
    probe = ffprobe(path, "packet=pts_time:format_tags")
    assert probe["format"]["tags"] == {"title": "Boats", "artist": "Ann"}
    assert [float(packet["pts_time"]) for packet in probe["packets"]] == [12, 14.5, 18, 20.5]


@pytest.mark.needs("ffmpeg")
def test_lyrics_do_not_become_srt_styling(tmp_path):
    path = saved(Alignment((timed_line(r"<i>a</i> {\an8}b", 1),)), tmp_path / "song.srt")
    (event,) = pysubs2.SSAFile.from_string(ffmpeg("-i", path, "-f", "ass", "-").decode())
    assert "{\\" not in event.text
    assert event.text.replace("\u2060", "").startswith("<i>a</i>")


@pytest.mark.needs("chromium")
def test_chromium_reads_webvtt_and_ttml(tmp_path):
    alignment = Alignment((timed_line("pa|per & <boats>", 1, singer="Ann & Co"),))
    texts = json.dumps([alignment.dumps("vtt"), alignment.dumps("ttml")])
    page = tmp_path / "page.html"
    page.write_text(f"""<meta charset="utf-8"><video><track default></video><pre></pre><script>
        const [vtt, ttml] = {texts};
        const track = document.querySelector("track");
        track.onload = () => {{
            const cue = track.track.cues[0], voice = cue.getCueAsHTML().firstChild;
            const p = new DOMParser().parseFromString(ttml, "application/xml").querySelector("p");
            document.querySelector("pre").textContent = JSON.stringify([
                cue.startTime, cue.endTime, voice.title, [...voice.childNodes].map(node => node.data),
                p.textContent, [...p.children].map(span => span.getAttribute("begin"))]);
        }};
        track.src = URL.createObjectURL(new Blob([vtt], {{type: "text/vtt"}}));
        track.track.mode = "hidden";
    </script>""")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page()
        tab.goto(page.as_uri())
        found = json.loads(tab.wait_for_selector("pre:not(:empty)").text_content())
    assert found[:4] == [1, 2.5, "Ann & Co", ["paper &", "00:00:01.500", " ", "00:00:02.000", "<boats>"]]
    assert found[4:] == ["paper & <boats>", ["00:00:01.000", "00:00:01.250", "00:00:02.000"]]


def test_pysubs2_reads_ttml(tmp_path):
    events = pysubs2.load(saved(two_lines(), tmp_path / "song.ttml"))
    assert [(e.plaintext.replace(" ", ""), e.start, e.end) for e in events] == [
        (A.replace(" ", ""), 12000, 14500),
        (B.replace(" ", ""), 18000, 20500),
    ]


@pytest.mark.needs("praat")
def test_praat_reads_the_textgrid(tmp_path):
    saved(Alignment((timed_line('"pa|per" café', 1),), duration=5), tmp_path / "song.TextGrid")
    (tmp_path / "read.praat").write_text(
        'Read from file: "song.TextGrid"\nfor i from 2 to 4\nlabel$ = Get label of interval: 3, i\n'
        'start = Get start time of interval: 3, i\nappendInfoLine: label$, " ", start\nendfor\n'
    )
    done = subprocess.run(["praat", "--utf8", "--run", tmp_path / "read.praat"], capture_output=True, check=True)
    assert done.stdout.decode().splitlines() == ['"pa 1', 'per" 1.25', "café 1.5"]


def test_ultrastarparser_reads_the_chart(tmp_path):
    from ultrastarParser import UltrastarFile

    path = saved(two_lines(title="Boats", artist="Ann", audio=str(tmp_path / "a b.mp3")), tmp_path / "song.txt")
    song = UltrastarFile(str(path))
    assert [song.get_attribute(key) for key in ("#TITLE", "#MP3")] == ["Boats", "a b.mp3"]
    assert "#VERSION:1.0.0" in path.read_text().splitlines()  # the parser would make it up
    notes = [row.rstrip("\n").split(" ", 4) for row in song.songtext if row[:1] in (":", "F")]
    gap, bpm = (float(song.get_attribute(key)) for key in ("#GAP", "#BPM"))
    assert "".join(note[4] for note in notes) == A + B
    assert gap / 1000 + int(notes[-1][1]) * 60 / (4 * bpm) == 20


def test_ultrastar_refuses_lines_without_word_times():
    with pytest.raises(TimbrelError, match="timbrel align"):
        read_back(two_lines(), "lrc").dumps("ultrastar")


def sung_events(alignment):
    return [event for event in pysubs2.SSAFile.from_string(alignment.dumps("ass")) if not event.is_drawing]


def test_a_pause_belongs_to_neither_word_in_ass():
    line = join_fragments([Fragment("paper ", 10, 10.5), Fragment("boats", 12.5, 13)])
    (event,) = sung_events(Alignment((line,)))
    assert (event.start, event.text) == (6000, r"{\k400}{\kf50}paper {\k200}{\kf50}boats")


def test_the_next_line_shows_early_in_ass_and_none_share_a_place():
    lines = tuple(timed_line(A, 5 + 2.6 * i) for i in range(6))
    events = sung_events(Alignment(lines))
    assert all(event.start <= 1000 * (line.start - 2) for event, line in zip(events, lines, strict=True))
    assert all(before.end <= after.start for place in (events[::2], events[1::2]) for before, after in pairwise(place))


def picture(path, time):
    filters = f"setpts=PTS+{time}/TB,ass={path}"
    frame = ffmpeg(
        "-f",
        "lavfi",
        "-i",
        "color=black:s=640x360:d=0.04",
        "-vf",
        filters,
        "-frames:v",
        1,
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
    )
    red, _, blue = np.frombuffer(frame, np.uint8).reshape(360, 640, 3).transpose(2, 0, 1) > 128
    return red & ~blue, red & blue


@pytest.mark.needs("ffmpeg")
def test_libass_counts_in_sweeps_and_wraps(tmp_path):
    long = "and when the morning comes to find us sleeping underneath the bridges"
    path = saved(Alignment((timed_line(A, 10), timed_line(long, 13, 0.3))), tmp_path / "song.ass")
    (three_dots, waiting), (one_dot, _), (sung, _) = (picture(path, time) for time in (7, 9.6, 11.25))
    assert three_dots.sum() == pytest.approx(3 * one_dot.sum(), rel=0.15) != 0
    assert np.flatnonzero(sung.any(axis=0)).max() == pytest.approx(340, abs=60)
    assert waiting[:180].any() and np.ptp(np.flatnonzero(waiting[180:].any(axis=1))) > 40
    assert not waiting[:, :25].any() and not waiting[:, -25:].any()


def test_the_style_can_be_set(tmp_path):
    style = Style.parse(["font=Noto Sans,size=60", "sung=#102030"])
    written = pysubs2.load(saved(two_lines(), tmp_path / "song.ass", style=style)).styles["Lyrics"]
    assert (written.fontname, written.fontsize, written.primarycolor) == ("Noto Sans", 60, pysubs2.Color(16, 32, 48))
    for setting in ("sung=mauvish", "size=big", "size=2", "shape=round", "position=left"):
        with pytest.raises(TimbrelError):
            Style.parse([setting])


@pytest.mark.parametrize("name", FORMATS)
def test_lyrics_stay_text(name):
    (line,) = read_back(Alignment((timed_line(AWKWARD, 1),)), name).lines
    assert line.text == (AWKWARD.replace("[00:01.00]", "(00:01.00)") if "lrc" in name else AWKWARD)


@pytest.mark.parametrize("name", ["json", "ass", "vtt", "ttml", "ultrastar"])
def test_a_duets_singers_survive(name):
    singers = ["Ann, Jr" if name != "ultrastar" else "Ann", "Ben", "Both", "Ben"]
    lines = tuple(timed_line(A, 5 * i, singer=singer) for i, singer in enumerate(singers))
    assert [line.singer for line in read_back(Alignment(lines), name).lines] == singers


def test_backing_vocals_survive_in_ttml():
    line = timed_line("paper (ooh yeah) boats", 1)
    line = replace(line, words=tuple(replace(word, backing=0 < i < 3) for i, word in enumerate(line.words)))
    assert read_back(Alignment((line,)), "ttml").lines == (line,)


@pytest.mark.parametrize("name", ["lrc", "ass", "srt", "ultrastar"])
def test_one_block_is_broken_at_its_pauses(name):
    fragments = [
        Fragment(f"{word} ", i / 2 + i // 5 * 0.4, i / 2 + i // 5 * 0.4 + 0.5)
        for i, word in enumerate(f"{A} {B} ".split() * 4)
    ]
    assert [line.text for line in read_back(Alignment((join_fragments(fragments),)), name).lines] == [A, B] * 4


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(TimbrelError, match=r"song\.doc from its extension"):
        two_lines().save(tmp_path / "song.doc")
    assert not list(tmp_path.iterdir())


SYLLABLE = st.tuples(st.from_regex(r"[<&\"(]?[a-zé0-9ж]{1,4}[,'}\\]?", fullmatch=True), st.floats(0.04, 2))
WORD = st.tuples(st.floats(0, 1.5), st.lists(SYLLABLE, min_size=1, max_size=2))


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.floats(0, 7000), st.lists(st.lists(WORD, min_size=1, max_size=4), min_size=1, max_size=4))
def test_round_trips_keep_text_and_times(time, drawn):
    lines = []
    for words in drawn:
        fragments = []
        for pause, syllables in words:
            time += pause
            fragments += [Fragment(text, time, time := time + length) for text, length in syllables]
            fragments[-1] = fragments[-1]._replace(text=fragments[-1].text + " ")
        lines.append(join_fragments(fragments))
    alignment = Alignment(tuple(lines))
    for name in FORMATS:
        back = read_back(alignment, name)
        assert [line.text for line in back.lines] == [line.text for line in lines], name
        assert [line.start for line in back.lines] == pytest.approx([line.start for line in lines], abs=0.011), name
        if name in WORD_FORMATS and (name != "vtt" or back.words):
            starts = [word.start for word in alignment.words]
            assert [word.start for word in back.words] == pytest.approx(starts, abs=0.011), name
            assert all(word.start < word.end for word in back.words), name
