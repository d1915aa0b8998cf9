import pytest

from support.daemon import running_daemon, with_tone_model
from support.toy_models import tone_song


@pytest.fixture(scope="session")
def daemon(tone_model):
    """Default settings, and the tone model under its file's name and in place of the phoneme models."""
    with running_daemon(*with_tone_model(tone_model), "--model", tone_model) as running:
        yield running
        assert running.log == ""


@pytest.fixture(scope="session")
def strict_daemon(tone_model):
    """Limits low enough to meet."""
    limits = {"upload": 1, "minutes": 0.2, "lyrics": 200, "message": 1, "streams": 2, "alignments": 1, "idle": 2}
    arguments = [part for name, value in limits.items() for part in (f"--max-{name}", value)]
    with running_daemon(*with_tone_model(tone_model), *arguments) as running:
        yield running
        assert running.log == ""


@pytest.fixture(scope="session")
def song():
    """Samples at 16 kHz, and the words' starts."""
    return tone_song()
