"""The forms of evaluations take and refuse what the API does."""

import pytest

from monitoring.evaluations.services import MAX_NAME, MAX_NAMES
from monitoring.models.evaluations import Evaluation, Protocol
from tests import build


@pytest.fixture
def send(deployment, team, browse, api):
    def by_page(action, given):
        url = f"/evaluations/release/{deployment.releases.get().pk}/{action}/"
        return browse(team).post(url, given)

    def by_api(path, given):
        client = api(key=build.key(deployment.deployer, "read", "release", "triage"))
        return client.post(f"/api/v1/{path}/", given | {"deployment": deployment.slug})

    return by_page, by_api


@pytest.mark.parametrize(
    ("names", "logged"),
    [
        ([f"{n:0{MAX_NAME}}" for n in range(MAX_NAMES)], 2),
        ([str(n) for n in range(MAX_NAMES + 1)], 0),
        (["x" * (MAX_NAME + 1)], 0),
    ],
)
def test_a_list_of_names_has_one_limit(send, names, logged):
    by_page, by_api = send
    given = {"plan": "Compare the groups.", "planned_runs": 1, "measure": "ratio"}
    by_page("protocol", given | {"title_given": "Ages", "expected": "\n".join(names)})
    by_api("protocols", given | {"title": "Ages", "expected": names})
    assert Protocol.objects.count() == logged


def test_an_evaluation_needs_no_summary(send):
    by_page, by_api = send
    given = {"stage": "before", "data": "synthetic"}
    by_page("other", given | {"title_given": "Red team", "level": 2})
    by_api("evaluations", given | {"title": "Red team", "level": "system"})
    assert Evaluation.objects.count() == 2
