"""Chromium from PATH, driven by Playwright, with a WAV file as its microphone."""

import shutil
from contextlib import contextmanager


@contextmanager
def chromium(microphone):
    """The file starts afresh, and plays once, each time a page opens the microphone."""
    from playwright.sync_api import sync_playwright

    arguments = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}%noloop",
        "--disable-gpu",
        "--disable-quic",
        "--mute-audio",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
        try:
            yield browser
        finally:
            browser.close()
