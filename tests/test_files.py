import os

import pytest

from timbrel import TimbrelError, files

WESTERN = ["é", "café", "I’m", "ÉTÉ À PARIS", "2×  ½ °", "¿Dónde estás?\r\nAño tras año", "cœur — “créée”…", "o o o"]
OTHERS = ["Привет, мой друг", "桜が咲いた", "🎵 ♪ ~~~ *** !!!", "x\u200by\u00ad z\u2060 \u202a", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_texts_read_back_exactly(encoding):
    for text in WESTERN + (OTHERS if encoding != "cp1252" else []):
        assert files.decode_text(text.encode(encoding), name="a") == text


@pytest.mark.parametrize(
    "data",
    [bytes(range(256)), b"RIFF\0\0\0\0WAVE", "Привет, мой друг".encode("cp1251"), "桜、咲いた".encode("shift_jis")],
)
def test_what_would_be_misread_is_refused(data):
    with pytest.raises(TimbrelError, match="save it as UTF-8"):
        files.decode_text(data, name="a")


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(files.MAX_TEXT_BYTES + 1)
    with pytest.raises(TimbrelError, match="limit"):
        files.read_text(tmp_path / "a")


def test_a_failed_write_leaves_the_old_file_and_no_scratch(tmp_path):
    files.write_text(tmp_path / "a", "old")
    with pytest.raises(TimbrelError, match="No space"), files.atomic_output(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_rewritten_file_keeps_its_link_and_its_mode(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    files.write_text(tmp_path / "link", "new")
    assert ((tmp_path / "private").read_text(), (tmp_path / "private").stat().st_mode & 0o777) == ("new", 0o600)


def test_an_output_never_replaces_an_input_or_a_pipe(tmp_path):
    (tmp_path / "song").touch()
    (tmp_path / "link").symlink_to("song")
    with pytest.raises(TimbrelError, match="also an input"):
        files.check_output(tmp_path / "link", inputs=[tmp_path / "song"])
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(TimbrelError, match="not a file"):
        files.write_text(tmp_path / "pipe", "text")
