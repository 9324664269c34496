"""Ranks reports by how well they would fit an incident, learning from a person's choices."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

CONTRAST_ROWS = 1500
TICKED_WEIGHT = 2.0
PASSED_WEIGHT = 1.0


def fit_scores(
    rows: NDArray[np.float32], members: Sequence[int], ticked: Sequence[int], passed: Sequence[int]
) -> NDArray[np.float32]:
    """Score each row: members count for, and rows passed over count against.

    The deployment's other reports count a little against, since most of them are about something
    else. Members that a person ticked count more than those that the machine put there.
    """
    chosen = {*members, *passed}
    others = [row for row in range(len(rows)) if row not in chosen]
    others = others[:: len(others) // CONTRAST_ROWS + 1]
    if not others:
        return rows @ rows[list(members)].mean(axis=0)
    by_hand = set(ticked)
    wanted = [TICKED_WEIGHT if row in by_hand else 1.0 for row in members]
    weights = wanted + [PASSED_WEIGHT] * len(passed) + [sum(wanted) / len(others)] * len(others)
    is_member = [True] * len(members) + [False] * (len(passed) + len(others))
    model = LogisticRegression().fit(rows[[*members, *passed, *others]], is_member, weights)
    return model.decision_function(rows)
