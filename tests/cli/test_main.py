from pathlib import Path

import pytest

from support.command import assert_refused, json_lines
from timbrel.cli.main import COMMANDS
from timbrel.labels import INSTRUMENT_LABELS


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


def test_models_are_listed_and_each_has_a_card(timbrel_cli):
    models = {model["name"]: model for model in json_lines(timbrel_cli("models", "--json").stdout)}
    assert {"instruments", "piano-guitar", "phonemes", "phonemes-svm"} <= set(models)
    assert models["instruments"]["labels"] == list(INSTRUMENT_LABELS)
    assert all(Path(model["path"]).with_name("CARD.md").is_file() for model in models.values())
    assert "Labels: piano guitar none" in timbrel_cli("models", "piano-guitar").stdout
