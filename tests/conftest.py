"""What all the tests share: the `needs` mark, and the command."""

import os
import shutil
from importlib.util import find_spec

import pytest

from support.command import run_timbrel

# .ci/run installs everything that any test needs, so there a skip means that something is broken.
SKIPS_FAIL = os.environ.get("TIMBREL_NO_SKIPS") == "1"


def pytest_configure(config):
    config.addinivalue_line("markers", "needs(*names): skip unless each name is a program on PATH or a module")


def pytest_collection_modifyitems(items):
    for item in items:
        for name in (name for mark in item.iter_markers("needs") for name in mark.args):
            if not shutil.which(name) and not find_spec(name):
                item.add_marker(pytest.mark.skip(reason=f"{name} is not installed"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    if SKIPS_FAIL and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"no test may be skipped here: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["TIMBREL_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def timbrel_cli():
    return run_timbrel


@pytest.fixture(scope="session")
def tone_model(tmp_path_factory):
    """The path of a model that hears pure tones as phones."""
    from support.toy_models import write_tone_model

    return write_tone_model(tmp_path_factory.mktemp("model") / "tones.onnx")
