"""The papers' figures, drawn from a study's results as images that sit inside its page."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter
from scipy import stats
from scipy.cluster.hierarchy import dendrogram

from timbrel_training.statistics.resamples import additive_residuals

Results = dict[str, Any]
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")  # Okabe and Ito's
STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "timbrel",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "legend.frameon": False,
}


def embedded(draw: Callable[..., Figure]) -> Callable[..., str]:
    """Make a drawing function return its figure as a data URL."""

    @wraps(draw)
    def url(*arguments: Any) -> str:
        with matplotlib.rc_context(STYLE):
            image = io.BytesIO()
            draw(*arguments).savefig(image, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
        return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()

    return url


def _panels(columns: int, height: float, rows: int = 1, **shared: Any) -> tuple[Figure, list[Axes]]:
    figure = Figure((9.6, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).ravel())


def _levels(names: Sequence[str], edges: Sequence[Sequence[str]]) -> dict[str, int]:
    """Each name's longest chain of better ones; `names` must run from best to worst."""
    levels: dict[str, int] = {}
    for name in names:
        levels[name] = max((levels[better] + 1 for better, worse in edges if worse == name), default=0)
    return levels


@embedded
def order_graphs(compared: Results) -> Figure:
    """One learner's two graphs, by Tukey's test and by the corrected one."""
    names = sorted(compared["mean"], key=compared["mean"].get)
    tests = {"Tukey's test, as in the paper": compared["tukey"], "Corrected for overlap": compared["corrected"]}
    levels = [_levels(names, test["edges"]) for test in tests.values()]
    top = max(max(level.values()) for level in levels)
    figure, panels = _panels(2, 1.1 + 0.36 * top)
    for axes, (title, test), level in zip(panels, tests.items(), levels, strict=True):
        rows = {height: [name for name in names if level[name] == height] for height in level.values()}
        places = {name: ((at + 0.5) / len(row), height) for height, row in rows.items() for at, name in enumerate(row)}
        for better, worse in test["edges"]:
            axes.plot(*zip(places[better], places[worse], strict=True), color="#9aa5b1", linewidth=0.6)
        for name, place in places.items():
            box = {"boxstyle": "round", "ec": "#9aa5b1", "fc": "#cfeee0" if name in test["as_good_as_best"] else "w"}
            size = min(9, 360 / sum(len(other) + 2 for other in rows[level[name]]))
            axes.text(*place, name, ha="center", va="center", bbox=box, fontsize=size)
        axes.set(xlim=(0, 1), ylim=(-0.5, top + 0.5), title=title)
        axes.set_axis_off()
    return figure


@embedded
def normality(learners: Results) -> Figure:
    figure, panels = _panels(len(learners), 2.3)
    for axes, (name, compared) in zip(panels, learners.items(), strict=True):
        residuals = additive_residuals(np.array(list(compared["errors"].values())).T).ravel()
        shares = (np.arange(min(len(residuals), 150)) + 0.5) / min(len(residuals), 150)
        axes.axline((0, 0), slope=1, color="#9aa5b1", linewidth=0.8)
        axes.plot(
            stats.norm.ppf(shares), np.quantile(residuals, shares) / max(float(residuals.std()), 1e-12), ".", ms=3
        )
        axes.set(title=name, xlabel="Normal quantile")
    panels[0].set_ylabel("Standardised residual")
    return figure


@embedded
def lasso_paths(lasso: Results) -> Figure:
    figure, (upper, lower) = _panels(1, 5.6, 2, sharex=True)
    steps = np.log10(lasso["alphas"])
    for (name, paths), colour in zip(lasso["coefficients"].items(), COLOURS * 9, strict=False):
        upper.plot(steps, np.transpose(paths), color=colour, linewidth=0.5, alpha=0.6)
        lower.plot(steps, lasso["penalties"][name], color=colour, label=name)
    if lasso["intercept"]:
        upper.plot(steps, lasso["intercept"], color="k", label="Intercept")
        upper.legend()
    upper.set(title="Coefficient paths", ylabel="Coefficient" if lasso["intercept"] else "Norm over the classes")
    lower.set(title="Penalty term of each group", xlabel="log10 of the penalty's strength", ylabel="Weight × norm")
    lower.invert_xaxis()
    lower.legend()
    return figure


@embedded
def ear(response: Results) -> Figure:
    figure, (left, right) = _panels(2, 3.4)
    levels, rates = response["levels"], np.array(response["tone_rates"])
    image = left.pcolormesh(np.arange(rates.shape[1]) / 10, levels, rates, cmap="Greys", rasterized=True)
    figure.colorbar(image, label="Spikes a second")
    left.set(title="A 1 kHz tone", xlabel="Place on the basilar membrane (Bark)", ylabel="Level (dB SPL)")
    right.plot(response["vowel_ms"], np.divide(response["vowel_fibres"], 10), "k.", ms=1.2, rasterized=True)
    right.set(title="The vowel /a/", xlabel="Time (ms)", ylabel="Place (Bark)", ylim=(0, 25))
    return figure


@embedded
def feature_sets(condition: Results) -> Figure:
    figure, (left, right) = _panels(2, 3.2)
    names = list(condition["accuracy"])
    accuracies = np.array([list(row.values()) for row in condition["accuracy"].values()])
    left.barh(names, accuracies.max(axis=1), color="#c9d1d9", label="Best classifier")
    left.barh(names, accuracies.mean(axis=1), color="#57606a", label="Mean of all")
    left.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    left.invert_yaxis()
    left.set_xlabel("Accuracy")
    left.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    tree = np.array(condition["linkage"])
    tree[:, 2] += 1e-9  # identical predictions would leave the axis with no length
    dendrogram(tree, labels=names, orientation="right", ax=right, color_threshold=0, leaf_font_size=9)
    right.set_xlabel("Share of test windows predicted differently")
    return figure


@embedded
def classifiers(condition: Results) -> Figure:
    figure, (axes,) = _panels(1, 3.4)
    order = list(condition["ranking"])
    for (name, row), marker in zip(condition["accuracy"].items(), "os^vDPX" * 9, strict=False):
        accuracies = 100 * np.array([row[learner] for learner in order])
        axes.plot(order, accuracies - accuracies.mean(), marker=marker, markersize=4, linewidth=0.7, label=name)
    axes.axhline(0, color="k", linewidth=0.6)
    axes.set_ylabel("Points above the feature set's mean")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure
