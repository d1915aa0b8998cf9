"""`timbrel study`: run a paper's analysis on a folder of recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from timbrel_training.cli.options import PATH, classes_option, comma_separated, label_map_option
from timbrel_training.corpora.index import LabelMap

if TYPE_CHECKING:
    from timbrel_training.studies.study import Options


def _shared_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.argument("data", type=PATH),
        click.option("-o", "--output", required=True, type=PATH, help="The folder for the report, results and model."),
        click.option("--quick", is_flag=True, help="Fewer examples and repeats: a first look in a minute or two."),
        label_map_option,
        click.option("--max-examples", type=click.IntRange(20), help="Subsample the training examples to about this."),
        click.option("--memory", type=click.FloatRange(2, 4096), default=8, show_default=True, help="The cap, in GB."),
        click.option("--jobs", type=click.IntRange(1), help="Processes on this machine.  [default: one for each core]"),
        click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster that has this scheduler."),
        click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True),
    )
    for option in reversed(options):
        function = option(function)
    return function


def _options(memory: float, jobs: int | None, **others: Any) -> Options:
    from joblib import cpu_count

    from timbrel_training.studies.study import Options

    return Options(memory=memory * 1e9, jobs=jobs or cpu_count(), **others)


def _finish(results: dict[str, Any], verdict: str, output: Path) -> None:
    for failure in results["failures"]:
        click.echo(f"timbrel: {failure}", err=True)
    click.echo(f"{verdict}\nRead {output / 'report.html'}, or try: timbrel listen --model {output / 'model.onnx'}")


@click.group()
def command() -> None:
    """Run a paper's analysis on your recordings. If it is stopped, the same command resumes it."""


@command.command()
@_shared_options
@classes_option
@click.option(
    "--groups", "names", callback=comma_separated, default="C,E,L,M", show_default=True, help="What to compare."
)
@click.option("--repeats", type=click.IntRange(2, 1000), help="Splits of each kind.  [default: 100]")
def groups(
    data: Path, label_map: LabelMap | None, classes: list[str], names: list[str], repeats: int | None, **shared: Any
) -> None:
    """Find which groups of features tell the instruments in DATA apart."""
    from timbrel_training.corpora.tones import read_tones

    tones = read_tones(data, classes=classes, label_map=label_map)

    from timbrel_training.studies.groups import study_groups

    results = study_groups(tones, _options(**shared), groups=names, repeats=repeats)
    subset = results["recommendation"]["subset"]
    verdict = f"Use the groups {subset}: {results['error']['SVM'][subset]:.1%} error on random splits"
    if results["error_by_source"]:
        verdict += f", {results['error_by_source']['SVM'][subset]:.1%} on sources held out"
    _finish(results, verdict + ".", shared["output"])


@command.command()
@_shared_options
@click.option("--accompaniment", type=PATH, help="A folder of instrumental music to mix in.")
@click.option("--groups", callback=comma_separated, default="voice-mfcc", show_default=True, help="More to combine.")
def phonemes(
    data: Path, label_map: LabelMap | None, accompaniment: Path | None, groups: list[str], **shared: Any
) -> None:
    """Find which features and classifiers recognise the phonemes in DATA."""
    from timbrel_training.corpora.singing import read_singing

    takes = read_singing(data, label_map=label_map)

    from timbrel_training.studies.phonemes import study_phonemes

    results = study_phonemes(takes, _options(**shared), accompaniment=accompaniment, extra=groups)
    chosen = results["outlook"]["chosen"]
    accuracy = results["outlook"]["sets"][chosen]["SVM"]
    _finish(
        results, f"Use {chosen}: {accuracy:.1%} of the phonemes in unseen songs, from one window.", shared["output"]
    )
