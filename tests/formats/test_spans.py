import subprocess

import mir_eval
import numpy as np
import pytest

from timbrel import TimbrelError
from timbrel.events import LabelEvent
from timbrel.formats.spans import Span, read_spans, spans_from_events, write_spans

SPANS = [Span(0.0, 0.5, "piano"), Span(0.75, 1.25, 'my "old", café'), Span(1.25, 4000.125, "=none")]
PLAIN = [Span(0.0, 0.5, "AA"), Span(0.5, 1.25, "B")]


@pytest.mark.parametrize("suffix", [".txt", ".TextGrid", ".csv", ".lab"])
def test_spans_survive_a_round_trip(tmp_path, suffix):
    times = np.cumsum(np.random.default_rng(0).integers(1, 5000, 100)) / 1000
    for spans in (SPANS, [], [Span(*pair, "x") for pair in times.reshape(-1, 2).tolist()]):
        write_spans(tmp_path / f"a{suffix}", spans)
        assert read_spans(tmp_path / f"a{suffix}") == spans


def test_mir_eval_reads_audacity_labels(tmp_path):
    write_spans(tmp_path / "a.txt", SPANS)
    times, labels = mir_eval.io.load_labeled_intervals(str(tmp_path / "a.txt"), delimiter="\t")
    assert [Span(*pair, label) for pair, label in zip(times.tolist(), labels, strict=True)] == SPANS


@pytest.mark.needs("praat")
def test_praat_reads_our_textgrid_and_we_read_praats(tmp_path):
    write_spans(tmp_path / "a.TextGrid", SPANS)
    script = 'Read from file: "a.TextGrid"\nSave as text file: "b.TextGrid"\nSave as short text file: "c.TextGrid"\n'
    (tmp_path / "copy.praat").write_text(script)
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "copy.praat"], check=True)
    assert read_spans(tmp_path / "b.TextGrid") == read_spans(tmp_path / "c.TextGrid") == SPANS


def test_a_spreadsheet_runs_no_label_as_a_formula(tmp_path):
    write_spans(tmp_path / "a.csv", SPANS)
    assert (tmp_path / "a.csv").read_text().endswith(",'=none\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "0,000000\t0,500000\tAA\r\n\\\t100\t200\r\n0,5\t1,25\tB\r\n\r\n"),
        ("a.txt", '# take 2\n"0"\t"0.5"\t"AA"\n"0.5"\t"1.25"\t"B"\n'),
        ("a.lab", "0.0 0.5 AA\n0.5 1.25 B"),
        ("a.lab", "5000000 12500000 B -12.5\n0 5000000 AA -301.25 word\n"),
        ("a.CSV", "My labels;;\nLabel;Start (s);End (s)\nAA;0;0,5\n;;\nB;0,5;1,25\n"),
    ],
)
def test_files_as_other_programs_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("utf-16"))
    assert read_spans(tmp_path / name) == PLAIN


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "0\t1\tAA\npaper boats\n", "line 2"),
        ("a.csv", "start,end,label\n#REF!,1,AA\n", "line 2"),
        ("a.lab", "2 1 AA", "from 2 to 1"),
        ("a.lab", "nan 1 AA", "from nan"),
        ("a.csv", "a,b\n1,2\n", "header"),
        ("a.TextGrid", "hello", "not a TextGrid"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(TimbrelError, match=cause):
        read_spans(tmp_path / name)


def test_refined_and_repeated_labels_leave_clean_spans():
    events = [LabelEvent(time, label, 1) for time, label in ((0, "x"), (0, "AA"), (0.2, "AA"), (0.5, "B"), (2, "x"))]
    assert spans_from_events(events, 1.25) == PLAIN
