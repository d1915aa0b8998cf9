import mir_eval
import numpy as np
import pytest

from support.posteriors import A, B
from support.singer import Recording
from timbrel import TimbrelError
from timbrel_training.corpora.songs import Song, read_songs
from timbrel_training.evaluation.songs import report_songs, score_moves, score_starts

CHART = "#TITLE:t\n#BPM:150\n#GAP:1000\n: 0 2 0 pa\n: 2 3 0 per\n: 6 4 0  boats\n- 12\n: 20 5 0 [home]\nE\n"


def song_folder(folder, **files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
    return folder


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_mir_evals(seed):
    rng = np.random.default_rng(seed)
    true = 5 + np.cumsum(rng.uniform(0.1, 1, 80))
    found = np.sort(true + rng.normal(0, 0.3, 80))
    ours, theirs = score_starts(true, found), mir_eval.alignment.evaluate(true, found)
    assert (ours.within, ours.median_error, ours.mean_error, ours.correct_segments, ours.perceptual) == pytest.approx(
        [theirs[name] for name in ("pc", "mae", "aae", "pcs", "perceptual")]
    )


def test_a_cursor_is_on_time_only_if_neither_early_nor_late():
    song = Song("s", None, "a b\nc d", (1, 2, 3, 4), (2, 3, 4, 5), (0, 0, 1, 1))
    score = score_moves(song, [(0.5, 0), (2.2, 1), (3.5, 2), (3.9, 3)])
    assert score.on_time == 0.5
    assert (score.right_line, score.right_line_in_time) == pytest.approx((3.5 / 4, 3.8 / 4), abs=0.01)
    assert score_moves(song, []).on_time == 0


def test_both_layouts_are_read(tmp_path):
    song_folder(tmp_path / "chart", song_txt=CHART, audio_mp3="", instrumental_mp3="")
    song_folder(tmp_path / "table", lyrics_txt="a b\n\nc\n", words_csv="word_start\n1\n2\n5\n", x_wav="")
    chart, table = read_songs(tmp_path)
    assert (chart.lyrics, chart.audio.name, chart.lines) == ("paper boats\nhome\n", "audio.mp3", (0, 0, 1))
    assert (*chart.starts, *chart.ends) == pytest.approx((1, 1.6, 3, 1.5, 2, 3.5))
    assert (table.starts, table.ends, table.lines) == ((1, 2, 5), (2, 2.5, 5.5), (0, 0, 1))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "holds no songs"),
        ({"song_txt": CHART}, "one audio file"),
        ({"lyrics_txt": "a b", "words_csv": "word_start\n1\n"}, "1 rows, but lyrics.txt has 2 words"),
        ({"lyrics_txt": "a", "words_csv": "word_start\nsoon\n"}, "needs a column word_start"),
    ],
)
def test_a_broken_folder_is_named(tmp_path, files, cause):
    with pytest.raises(TimbrelError, match=cause):
        read_songs(song_folder(tmp_path / "song", **files))


@pytest.mark.needs("espeak-ng")
@pytest.mark.parametrize("live", [False, True])
def test_the_report_scores_the_product(tmp_path, live):
    song = Recording(10).sing(1, A).sing(5.5, B)
    times = "\n".join(["word_start", *map(str, song.starts)])
    song.save(song_folder(tmp_path / "boats", lyrics_txt=f"{A}\n{B}", words_csv=times) / "audio.wav")
    name, share = report_songs(read_songs(tmp_path), live=live).splitlines()[2].split("|")[1:3]
    assert name.strip() == "boats"
    assert float(share.strip(" %")) >= 70
