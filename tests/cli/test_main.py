import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.command import assert_refused, json_lines
from timbrel.cli.main import COMMANDS, EXTRAS
from timbrel.labels import INSTRUMENT_LABELS

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


def test_no_arguments_list_the_commands(timbrel_cli):
    run = timbrel_cli()
    assert run.returncode == 0
    assert all(name in run.stdout for name in COMMANDS)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["lisen"], "'lisen'"), (["listen", "--channel", "x"], "--channel"), (["serve", "--loud"], "serve --help")],
)
def test_a_usage_error_is_one_line(timbrel_cli, arguments, cause):
    run = timbrel_cli(*arguments)
    assert_refused(run, cause)
    assert run.returncode == 2


def test_each_package_of_an_extra_is_known_by_its_module():
    for extra, modules in EXTRAS.items():
        packages = {line.split(">")[0].split("[")[0].split("=")[0] for line in PROJECT["optional-dependencies"][extra]}
        assert {"sklearn" if name == "scikit-learn" else name for name in packages} - {"timbrel"} <= modules


def test_the_runtime_imports_no_training_code():
    walk = (
        "import importlib, pkgutil, sys, timbrel\n"
        "for found in pkgutil.walk_packages(timbrel.__path__, 'timbrel.'): importlib.import_module(found.name)\n"
        "print(*sys.modules)"
    )
    loaded = set(
        subprocess.run([sys.executable, "-c", walk], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "timbrel.daemon.app" in loaded
    assert not loaded & {"timbrel_training", "torch", "scipy", "sklearn", "librosa"}


def test_models_are_listed_and_each_has_a_card(timbrel_cli):
    models = {model["name"]: model for model in json_lines(timbrel_cli("models", "--json").stdout)}
    assert {"instruments", "piano-guitar", "phonemes", "phonemes-svm"} <= set(models)
    assert models["instruments"]["labels"] == list(INSTRUMENT_LABELS)
    assert all(Path(model["path"]).with_name("CARD.md").is_file() for model in models.values())
    assert "Labels: piano guitar none" in timbrel_cli("models", "piano-guitar").stdout
