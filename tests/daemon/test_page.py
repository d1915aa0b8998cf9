import json
import re

import numpy as np
import pytest

from support.browser import chromium
from support.daemon import PATIENCE, running_daemon
from support.toy_models import LINES, LYRICS, tone_song, tones, wav_bytes

pytestmark = pytest.mark.needs("chromium", "playwright")

MARKUP = '<img src=x onerror="document.title=1"> &amp; <script>smoke</script>'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone sings the first two lines, and then holds an "ah"."""
    path = tmp_path_factory.mktemp("microphone") / "song.wav"
    samples = np.concatenate([tone_song("\n".join(LINES[:2]), 48000, intro=2)[0], tones(("AA", 60), rate=48000)])
    path.write_bytes(wav_bytes(samples, 48000))
    with chromium(path) as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that must raise no error, and fetch nothing from elsewhere."""
    context = browser.new_context(viewport={"width": 960, "height": 540}, reduced_motion="reduce")
    context.set_default_timeout(1000 * PATIENCE)
    problems = []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda sent: re.match(r"(blob:)?http://127\.0\.0\.1:", sent.url) or problems.append(sent.url))
    yield context.new_page()
    context.close()
    assert problems == []


def expect(locator):
    from playwright import sync_api

    sync_api.expect.set_options(timeout=1000 * PATIENCE)
    return sync_api.expect(locator)


def visit(page, daemon, mode):
    page.goto(f"{daemon.url}/#{mode}")
    page.wait_for_selector("body[data-ready]")


def start_singing(page, daemon, lyrics):
    visit(page, daemon, "sing")
    page.fill("#sing-lyrics", lyrics)
    page.fill("#sing-language", "en")
    page.click("#sing-start")
    expect(page.locator("#show")).to_be_visible()


def test_listen_shows_the_label_scores_and_mouth(page, daemon):
    visit(page, daemon, "listen")
    page.select_option("#model", "tones")
    page.click("#listen-start")
    expect(page.locator("#history")).to_contain_text("OW")
    expect(page.locator("#mouth")).to_have_attribute("data-shape", "D")
    expect(page.locator("#label")).to_have_text("AA")
    expect(page.locator("#scores li").first).to_contain_text("AA")
    page.keyboard.press("Space")
    expect(page.locator("#listen-start")).to_have_text("Start listening")


def test_the_words_follow_the_microphone_here_and_on_an_overlay(page, daemon):
    start_singing(page, daemon, LYRICS)
    page.click("#show-share")
    overlay = page.context.new_page()
    overlay.goto(page.input_value("#overlay-link"))
    for screen in (page, overlay):
        expect(screen.locator(".word.sung").nth(9)).to_have_text("home")
        expect(screen.locator(".line").last).to_be_in_viewport(ratio=0.9)
    assert overlay.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgba(0, 0, 0, 0)"
    assert overlay.evaluate("getComputedStyle(document.querySelector('.show')).backgroundImage") == "none"


def test_an_operator_steers_by_click_and_key_on_a_phone_and_markup_stays_text(page, daemon):
    page.set_viewport_size({"width": 375, "height": 667})
    start_singing(page, daemon, f"{LYRICS}\n---\n{MARKUP}")
    page.keyboard.press("Space")
    expect(page.locator("#status")).to_have_text("On hold")
    page.get_by_text("silver").click()
    expect(page.locator(".word.now")).to_have_text("silver")
    page.keyboard.press("ArrowUp")
    expect(page.locator(".word.now")).to_have_text("carry")
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.keyboard.press("ArrowRight")
    expect(page.locator("#song-title")).to_have_text("Song 2 of 2")
    expect(page.locator("#sing-stage")).to_contain_text('<img src=x onerror="document.title=1">')
    assert page.locator("#sing-stage img, #sing-stage script").count() == 0
    page.keyboard.press("Escape")
    expect(page.locator("#sing-form")).to_be_visible()


def test_align_plays_pins_and_downloads(page, daemon, song, tmp_path):
    visit(page, daemon, "align")
    page.set_input_files("#song", {"name": "boats.wav", "mimeType": "audio/wav", "buffer": wav_bytes(song[0])})
    page.fill("#align-lyrics", f"{LYRICS}\nkitchen choosing voyage")
    page.click("#align-start")
    expect(page.locator("#doubts button")).to_contain_text("kitchen choosing voyage")
    page.click("#play")
    expect(page.locator("#align-stage .word.sung").first).to_have_text("paper")
    page.click("#play")
    page.locator("#align-stage").get_by_text("carry").click()

    box = page.locator(".chip", has_text="every").bounding_box()
    page.mouse.move(box["x"] + 10, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 40, box["y"] + 10, steps=3)  # 0.2 s
    page.mouse.up()
    expect(page.locator(".chip.pinned")).to_have_text("every")
    page.select_option("#format", "json")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.suggested_filename == "boats.json"
    pinned = json.loads(download.value.path().read_text())["lines"][1]["words"][1]
    assert pinned["start"] == pytest.approx(song[1][6] + 0.2, abs=0.05)
    page.locator(".chip.pinned").press("Delete")
    expect(page.locator(".chip.pinned")).to_have_count(0)


def test_a_fault_is_shown_in_words(page, daemon):
    visit(page, daemon, "align")
    page.set_input_files("#song", {"name": "notes.mp3", "mimeType": "audio/mpeg", "buffer": b"no sound"})
    page.fill("#align-lyrics", LYRICS)
    page.click("#align-start")
    expect(page.locator("#notice")).to_contain_text("not an audio file")
    page.click(".api")
    expect(page.locator("#reference")).to_contain_text("POST /v1/align")


def test_the_page_asks_for_the_token_and_keeps_it_out_of_view_links(page):
    with running_daemon("--token", "open-sesame") as locked:
        page.goto(locked.url)
        page.fill("#token", "open-sesame")
        page.keyboard.press("Enter")
        page.wait_for_selector("body[data-ready]")
        page.click("#sing-share")
        assert re.fullmatch(rf"{locked.url}/view\?key=[0-9a-f]{{32}}", page.input_value("#view-link"))
