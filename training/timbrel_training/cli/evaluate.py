"""`timbrel evaluate`: score a model on labelled recordings, by the path that live audio takes."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median

import click

from timbrel.audio.file import FileSource
from timbrel.errors import TimbrelError
from timbrel.recognize.model import Model, load_model
from timbrel_training.cli.options import PATH, classes_option, label_map_option, noise_option, rooms_option
from timbrel_training.corpora.index import DEV, InSplit, LabelMap, in_split, read_sounds
from timbrel_training.corpora.singing import read_singing
from timbrel_training.corpora.tones import Tone, read_tones
from timbrel_training.evaluation.live import Conditions
from timbrel_training.evaluation.noise import score_noise
from timbrel_training.evaluation.playing import score_mixes, score_switches, score_trust
from timbrel_training.evaluation.singing import score_singing
from timbrel_training.evaluation.tones import score_performances, score_tones

PLAYING = {
    "tones": score_tones,
    "performances": score_performances,
    "mixes": score_mixes,
    "switches": score_switches,
    "trust": score_trust,
}
TASKS: dict[str, str | None] = {
    **dict.fromkeys(PLAYING, "instruments"),
    **dict.fromkeys(("singing", "align", "follow"), "phonemes"),
    "noise": None,
}
LONGEST_TONE = 2.75  # seconds; recordings that are mostly longer are performances


@click.command()
@click.argument("name", metavar="MODEL")
@click.argument("data", type=PATH)
@click.option("--as", "kind", type=click.Choice(list(TASKS)), help="What to score.  [default: by MODEL and DATA]")
@click.option("--split", help="A split of the index, or `all`.  [default: dev, else test, else all]")
@classes_option
@label_map_option
@rooms_option
@noise_option
@click.option("--snr", type=click.FloatRange(-20, 100), default=20, show_default=True, help="The noise's dB down.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def command(
    name: str,
    data: Path,
    kind: str | None,
    split: str | None,
    classes: list[str],
    label_map: LabelMap | None,
    rooms: Path | None,
    noise: Path | None,
    snr: float,
    as_json: bool,
) -> None:
    """Score MODEL, a shipped name or a file, on the labelled recordings in DATA."""
    model = load_model(name)
    if kind and TASKS[kind] not in (None, model.info.task):
        raise TimbrelError(f"{name} is a model of {model.info.task}, and --as {kind} needs one of {TASKS[kind]}")
    if kind in ("align", "follow", "noise") and (rooms or noise):
        raise TimbrelError(f"--rooms and --noise do not apply to --as {kind}")
    if kind in ("align", "follow"):
        click.echo(_songs(model, data, live=kind == "follow", as_json=as_json))
        return

    responses, noises = (tuple(read_sounds(path, DEV)) if path else () for path in (rooms, noise))
    conditions = Conditions(responses, noises, snr)
    if kind == "noise":
        score = score_noise(model, read_sounds(data, split or DEV))
    elif model.info.task == "phonemes":
        takes = read_singing(data, label_map=label_map)
        score = score_singing(model, in_split(takes, _split(takes, split, data)), conditions)
    else:
        tones = read_tones(data, classes=classes, label_map=label_map)
        tones = in_split(tones, _split(tones, split, data))
        score = PLAYING[kind or ("tones" if _are_single(tones) else "performances")](model, tones, conditions)
    click.echo(json.dumps(score.to_dict()) if as_json else score.to_markdown())


def _split(recordings: Sequence[InSplit], asked: str | None, data: Path) -> str:
    splits = {recording.split for recording in recordings}
    if asked and asked not in (*splits, "all"):
        raise TimbrelError(f"{data} has no split {asked!r}; its splits are {', '.join(sorted(splits))}")
    return asked or next((split for split in (DEV, "test") if split in splits), "all")


def _are_single(tones: list[Tone]) -> bool:
    seconds = []
    for tone in tones[:: -(-len(tones) // 20)]:
        with FileSource(tone.path) as source:
            seconds.append(source.duration or 0)
    return median(seconds) <= LONGEST_TONE


def _songs(model: Model, data: Path, *, live: bool, as_json: bool) -> str:
    from timbrel_training.corpora.songs import read_songs
    from timbrel_training.evaluation.songs import mean_score, report_songs, score_alignment, score_following

    songs = read_songs(data)
    if not as_json:
        return report_songs(songs, model.path, live=live)
    if live:
        return json.dumps(asdict(mean_score([score_following(song, model.path) for song in songs])))
    return json.dumps(asdict(mean_score([score_alignment(song, model.path) for song in songs])))
