import numpy as np
import pytest

from timbrel_training.learners.resampling import even_sample, inner_folds, random_split, source_split

LABELS = np.repeat([0, 1, 2], [100, 50, 10])
# Class 2 has one source, which it shares with class 1.
SOURCES = np.repeat([0, 1, 2, 3, 4, 5, 6, 7], [20, 20, 20, 20, 20, 20, 20, 20])


def test_a_random_split_is_stratified():
    train, test = random_split(LABELS, 0.2, np.random.default_rng(0))
    assert np.bincount(LABELS[test]).tolist() == [20, 10, 2]
    assert sorted([*train, *test]) == list(range(160))


@pytest.mark.parametrize("seed", range(20))
def test_sources_stay_whole_and_every_class_is_trained(seed):
    train, test = source_split(LABELS, SOURCES, 0.2, np.random.default_rng(seed))
    assert not set(SOURCES[train]) & set(SOURCES[test])
    assert set(LABELS[train]) == {0, 1, 2}
    assert set(LABELS[test]) == {0, 1}


@pytest.mark.parametrize("sources", [None, SOURCES, SOURCES // 4])
def test_inner_folds_test_each_row_once(sources):
    folds = inner_folds(LABELS, sources, 3, 0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(160))
    if sources is SOURCES:
        assert not any(set(SOURCES[train]) & set(SOURCES[test]) for train, test in folds)


def test_an_even_sample_keeps_shares_and_small_classes():
    rows = even_sample(LABELS, SOURCES, 80, np.random.default_rng(0), floor=8)
    assert len(set(rows)) == len(rows)
    assert np.bincount(LABELS[rows]).tolist() == [50, 25, 8]
    assert np.bincount(SOURCES[rows])[:7].tolist() == [10] * 7
