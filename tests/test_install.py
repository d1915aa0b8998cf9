"""The package as users get it: what it imports and declares, and that it runs away from the checkout."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from support.command import assert_refused, json_lines
from support.toy_models import tones, wav_bytes
from timbrel.cli.main import EXTRAS
from timbrel.labels import PHONES

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SOURCES = ("realtime", "training", "models")

# Runs the command with no way to open a network socket, and without the modules named in HIDDEN.
OFFLINE = """
import os, socket, sys
def refuse(event, arguments):
    assert event != "socket.__new__" or arguments[1] == socket.AF_UNIX, "it opened a network socket"
sys.addaudithook(refuse)
sys.modules.update(dict.fromkeys(os.environ["HIDDEN"].split()))
import timbrel, timbrel_models
assert all(module.__file__.startswith(os.environ["PYTHONPATH"]) for module in (timbrel, timbrel_models))
from timbrel.cli.main import main
main()
"""


def imported_modules(folder):
    modules = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                modules |= {name.partition(".")[0] for name in names}
    return modules - sys.stdlib_module_names - {"timbrel", "timbrel_models"}


def core_modules():
    declared = {re.match(r"[\w-]+", line)[0] for line in PROJECT["dependencies"]}
    owners = packages_distributions()
    return {module for module in owners if owners[module][0].lower().replace("_", "-") in declared}


def test_the_runtime_imports_only_its_dependencies_and_no_training_code():
    assert imported_modules("realtime") - core_modules() <= {"numba"}  # the ear models, which only studies pick


def test_all_that_training_imports_is_in_an_extra():
    assert imported_modules("training") - core_modules() - {"timbrel_training"} <= set().union(*EXTRAS.values())


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True, capture_output=True)


def wheel(folder):
    pip("wheel", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    repository = folder / "repository"
    for name in SOURCES:
        shutil.copytree(ROOT / name, repository / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["config", "core.compression", "0"], ["add", "."], ["commit", "-m", "Copy"]):
        subprocess.run(["git", *settings, *command], cwd=repository, check=True, capture_output=True)
    return f"git+{repository.as_uri()}"


@pytest.mark.needs("pip", "hatchling")
@pytest.mark.parametrize("package", [wheel, pytest.param(git_url, marks=pytest.mark.needs("git"))])
def test_an_install_runs_offline_with_its_models_and_without_the_extras(package, tmp_path):
    site, home = tmp_path / "site", tmp_path / "home"
    pip("install", "--no-compile", "--target", site, package(tmp_path))
    for folder in SOURCES:
        shipped = [path for path in (ROOT / folder).rglob("*.*") if "__pycache__" not in path.parts]
        assert [path for path in shipped if not (site / path.relative_to(ROOT / folder)).exists()] == []

    home.mkdir()
    env = os.environ | {"PYTHONPATH": str(site), "HOME": str(home), "TMPDIR": str(home)}
    env |= {"HIDDEN": " ".join(set().union(*EXTRAS.values()))}
    env.pop("ORT_DISABLE_TELEMETRY")

    def run(*arguments):
        command = [sys.executable, "-c", OFFLINE, *arguments]
        return subprocess.run(command, cwd=home, env=env, capture_output=True, text=True, check=False)

    assert "piano" in [event["label"] for event in json_lines(run("demo", "--json").stdout)]
    for number in range(24):
        path = tmp_path / "tones" / PHONES[number % 2] / f"{number}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wav_bytes(tones((PHONES[number], 1))))
    assert_refused(run("train", "instruments", tmp_path / "tones", "-o", "model.onnx"), "the `train` extra")
    assert list(home.iterdir()) == []  # no cache, and nothing of onnxruntime's telemetry
