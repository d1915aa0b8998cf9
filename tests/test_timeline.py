from xml.etree import ElementTree

import pytest
from PIL import Image, ImageColor

from timbrel import timeline
from timbrel.errors import TimbrelError
from timbrel.events import LabelEvent
from timbrel.formats.spans import Span

EVENTS = [
    LabelEvent(0, "none", 1),
    LabelEvent(1, "cello", 0.4),
    LabelEvent(1, "piano", 0.9),
    LabelEvent(4, "piano", 0.9, ("flute",)),
    LabelEvent(6, "flute", 0.9),
    LabelEvent(8, "piano", 0.9),
]
SPANS = [Span(0, 1, "none"), Span(1, 6, "piano"), Span(4, 8, "flute"), Span(8, 10, "piano")]


def test_lanes_hold_the_others_and_no_withdrawn_guess():
    assert timeline.lanes_from_events(EVENTS, 10) == SPANS


def test_shares_are_of_the_whole_time_and_largest_first():
    assert list(timeline.shares(SPANS).items()) == [("piano", 0.7), ("flute", 0.4), ("none", 0.1)]
    assert timeline.shares([]) == timeline.shares([Span(0, 0, "none")]) == {}


def test_users_text_stays_text_in_svg(tmp_path):
    timeline.write_timeline(tmp_path / "a.svg", [*SPANS, Span(2, 3, "<b>&")], title="Ré & <script>\x00")
    texts = [node.text for node in ElementTree.parse(tmp_path / "a.svg").iterfind("{*}text")]
    assert {"Ré & <script> ", "<b>&", "piano", "70.0%", "0:10"} <= set(texts)


def test_png_shows_each_span_in_its_lane(tmp_path):
    timeline.write_timeline(tmp_path / "a.PNG", SPANS, title="曲")
    with Image.open(tmp_path / "a.PNG") as image:
        scale = image.width / timeline.WIDTH

        def colour(lane, second):
            x = timeline.LEFT + second / 10 * (timeline.WIDTH - timeline.LEFT - timeline.RIGHT)
            return image.getpixel((x * scale, (timeline.TOP + (lane + 0.5) * timeline.LANE) * scale))

        piano, flute, empty = map(ImageColor.getrgb, (*timeline.COLOURS[:2], timeline.FAINT))
        assert [colour(0, second) for second in (0.5, 5, 7, 9)] == [empty, piano, empty, piano]
        assert [colour(1, second) for second in (3, 5, 7, 9)] == [empty, flute, flute, empty]


@pytest.mark.parametrize("spans", [[], [Span(0, 0.01, "none")], [Span(0, 1e6, "organ")]])
def test_any_length_gives_a_small_picture(tmp_path, spans):
    timeline.write_timeline(tmp_path / "a.svg", spans)
    assert len(ElementTree.parse(tmp_path / "a.svg").getroot()) < 40


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(TimbrelError, match="png"):
        timeline.write_timeline(tmp_path / "a.gif", SPANS)
