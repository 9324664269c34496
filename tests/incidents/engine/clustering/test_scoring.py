import numpy as np
import pytest

from incidents.engine.clustering.scoring import baselines, bcubed


def test_a_perfect_grouping_scores_one_whatever_its_labels_are_called():
    assert bcubed("aabc", [7, 7, 1, 2]) == (1, 1, 1)


def test_lumping_costs_precision_and_splitting_costs_recall():
    assert bcubed("aaab", [0, 0, 0, 0]) == pytest.approx((10 / 16, 1, 10 / 13))
    assert bcubed("aaab", [0, 1, 2, 3]) == pytest.approx((1, 1 / 2, 2 / 3))


@pytest.mark.parametrize(("truth", "predicted"), [("", []), ("ab", [1])])
def test_no_rows_or_unequal_rows_are_refused(truth, predicted):
    with pytest.raises(ValueError):
        bcubed(truth, predicted)


@pytest.mark.parametrize("count", [0, 1, 2, 6])
def test_every_peer_labels_every_row(count):
    for labels in baselines(np.eye(6, dtype=np.float32)[:count]).values():
        assert len(labels) == count
        assert (labels >= 0).all()
