"""The studies' parts beside their peers, in CPU time on one thread.

python tests/benchmarks/study_speed.py TONES_FOLDER [protocol] [lasso] [--splits N]

The lasso needs uv, which gives adelie an environment of its own.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from timbrel_training.corpora.index import in_split
from timbrel_training.corpora.tones import read_tones
from timbrel_training.extraction import tone_features
from timbrel_training.learners.catalog import GROUP_LEARNERS
from timbrel_training.learners.group_lasso import LogisticGroupLasso
from timbrel_training.learners.resampling import random_split
from timbrel_training.learners.svm import nelder_mead, sigest, squared_distances
from timbrel_training.learners.workspace import Workspace, standardize
from timbrel_training.studies.groups import PAPER_GROUPS, subsets_of
from timbrel_training.studies.study import codes


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - start


def plain_fit(name, rows, labels, split, folds, seed):
    """The same splits, folds, start and search, with scikit-learn's estimators."""
    scaler = StandardScaler().fit(rows[split[0]])
    train, test, known = scaler.transform(rows[split[0]]), scaler.transform(rows[split[1]]), labels[split[0]]
    if name == "SVM":

        def error(cost, gamma):
            return 1 - cross_val_score(SVC(C=cost, gamma=gamma), train, known, cv=folds).mean()

        cost, gamma, _ = nelder_mead(error, sigest(squared_distances(train), np.random.default_rng(seed)))
        model = SVC(C=cost, gamma=gamma)
    elif name == "CART":
        impurity = 1 - np.sum((np.bincount(known) / len(known)) ** 2)
        model = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7, ccp_alpha=0.01 * impurity)
    else:
        model = LinearDiscriminantAnalysis() if name == "LDA" else LogisticRegression(alpha=0)
    return model.fit(train, known).predict(test)


def protocol(features, labels, splits):
    totals = {name: np.zeros(4) for name in GROUP_LEARNERS}
    subsets = subsets_of(list(features))
    for seed in range(splits):
        split = random_split(labels, 0.2, np.random.default_rng(seed))
        space = Workspace(features, labels, split, None, seed)
        for name, learner in GROUP_LEARNERS.items():
            if not seed:
                learner(Workspace(features, labels, split, None, seed), ["M"])  # loads the compiled code
            for subset in subsets.values():
                ours, our_time = timed(learner, space, subset)
                rows = np.hstack([features[group] for group in subset])
                theirs, their_time = timed(plain_fit, name, rows, labels, split, space.folds(3), seed)
                errors = [np.mean(found != labels[split[1]]) / len(subsets) for found in (ours.predicted, theirs)]
                totals[name] += np.array([our_time, their_time, *errors]) / splits
    totals["All"] = sum(totals.values()) / [1, 1, len(totals), len(totals)]
    print("| One split, 15 subsets | Timbrel | scikit-learn | Ratio | Mean error, Timbrel | scikit-learn |")
    print("|---|---|---|---|---|---|")
    for name, (ours, theirs, our_error, their_error) in totals.items():
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {theirs / ours:.1f} | {our_error:.1%} | {their_error:.1%} |")


def lasso(features, labels, _splits):
    """All solve one problem, on groups that are already orthonormal. Accuracy is judged by the objective itself."""
    from skglm.datafits import LogisticGroup
    from skglm.penalties import WeightedGroupL2
    from skglm.solvers import GroupProxNewton

    blocks = [np.linalg.qr(standardize(values).astype(float))[0] * len(labels) ** 0.5 for values in features.values()]
    rows, sizes = np.asfortranarray(np.hstack(blocks)), np.array([block.shape[1] for block in blocks])
    edges, signs = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32), 2.0 * labels - 1
    model = LogisticGroupLasso(groups=np.repeat(np.arange(len(sizes)), sizes))
    alphas = model.path(rows, labels).alphas

    def ours(tolerance):
        path = model.set_params(tol=tolerance).path(rows, labels)
        return np.column_stack([path.coefs[:, 0], path.intercepts])

    def skglm(tolerance, alphas=alphas):
        layout, weights, path = (edges, np.arange(edges[-1], dtype=np.int32)), np.zeros(edges[-1] + 1), []
        for alpha in alphas:
            solver = GroupProxNewton(tol=tolerance * alpha * sizes.min() ** 0.5, fit_intercept=True, warm_start=True)
            penalty, scores = WeightedGroupL2(alpha, np.sqrt(sizes), *layout), rows @ weights[:-1] + weights[-1]
            weights = solver.solve(rows, signs, LogisticGroup(*layout), penalty, weights.copy(), scores)[0]
            path.append(weights)
        return np.array(path)

    def adelie():
        with tempfile.TemporaryDirectory() as scratch:
            problem, result = Path(scratch, "problem.npz"), Path(scratch, "result.npz")
            np.savez(problem, rows=rows, labels=labels, starts=edges[:-1], alphas=alphas)
            script = Path(__file__).with_name("adelie_path.py")
            subprocess.run([sys.executable, "-m", "uv", "run", "--quiet", script, problem, result], check=True)
            with np.load(result) as stored:
                return stored["path"], stored["seconds"]

    def objectives(path):
        losses = np.logaddexp(0, -signs * (path[:, :-1] @ rows.T + path[:, -1:])).mean(axis=1)
        return losses + alphas * (np.sqrt(np.add.reduceat(path[:, :-1] ** 2, edges[:-1], axis=1)) @ np.sqrt(sizes))

    best = objectives(ours(1e-6))
    skglm(0.1, alphas[:3])  # compiles
    results = {"Timbrel": timed(ours, 1e-3), "skglm": timed(skglm, 1e-3), "adelie": adelie()}
    print("| Path of 60 penalties | Time | Largest relative excess of the objective |\n|---|---|---|")
    for name, (path, seconds) in results.items():
        print(f"| {name} | {seconds:.3f} s | {np.max(objectives(path) / best - 1):.1e} |")


if __name__ == "__main__":
    benchmarks = {"lasso": lasso, "protocol": protocol}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tones")
    parser.add_argument("parts", nargs="*", default=list(benchmarks))
    parser.add_argument("--splits", type=int, default=2)
    arguments = parser.parse_args()
    tones = in_split(read_tones(arguments.tones, classes=["piano", "guitar"]), "train")
    extracted = tone_features(tones, list(PAPER_GROUPS.values()), jobs=1)
    table = {name: extracted[group] for name, group in PAPER_GROUPS.items()}, codes([tone.label for tone in tones])[1]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in arguments.parts:
            benchmarks[part](*table, arguments.splits)
            print(flush=True)
