import numpy as np
import pytest

from incidents.engine.clustering import linkage
from incidents.engine.clustering.scoring import bcubed
from incidents.engine.clustering.smoothing import unit


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(linkage, "EXACT", 100)
    monkeypatch.setattr(linkage, "BLOCK", 100)


def scattered(truth):
    random = np.random.default_rng(0)
    centres = unit(random.standard_normal((truth.max() + 1, 128), dtype=np.float32))
    noise = unit(random.standard_normal((len(truth), 128), dtype=np.float32))
    return unit(centres[truth] + 0.5 * noise)


def cluster(points):
    def points_of(rows):
        assert len(rows) <= linkage.BLOCK
        return points[rows]

    return linkage.cluster(points, points_of, cut=0.5)


def test_a_group_larger_than_a_block_comes_out_whole():
    truth = np.concatenate([np.zeros(450, dtype=int), np.arange(1, 41).repeat(5)])
    assert bcubed(truth, cluster(scattered(truth))).f1 == 1


def test_more_groups_than_a_block_holds_are_still_found():
    truth = np.arange(300).repeat(3)
    assert bcubed(truth, cluster(scattered(truth))).f1 > 0.98


def test_identical_rows_do_not_stall_the_halving():
    assert len(set(cluster(unit(np.ones((500, 8), dtype=np.float32))))) == 1


def absorbed(strays):
    """Label two groups of three, and two strays with the given likeness to each group."""
    points = np.zeros((8, 4), dtype=np.float32)
    points[:3, 0] = points[3:6, 1] = 1
    points[6:, :2] = strays
    points[6:, 2:] = 0.8 * np.eye(2)
    return linkage.cluster(points, points.__getitem__, cut=0.5, absorb=True)


def test_a_stray_is_absorbed_only_by_a_group_that_is_clearly_its_nearest():
    labels = absorbed([(0.4, 0.0), (0.4, 0.38)])
    assert labels[6] == labels[0]
    assert labels[7] not in labels[:7]


def test_a_stray_far_from_every_group_stays_alone():
    assert len(set(absorbed([(0.2, 0.0), (0.0, 0.2)]))) == 4
