"""An incident's forms do what the API does, and show the service's refusals at their fields."""

import pytest

from incidents.models import Incident
from tests import build


@pytest.fixture
def incidents(deployment):
    return [build.incident(build.report(deployment, f"Problem {n}")) for n in ("one", "two", "six")]


def survivors():
    return list(Incident.objects.filter(merged_into=None))


def test_a_merge_keeps_the_incident_in_the_address(incidents, deployment, team, browse, api):
    kept, by_page, by_api = incidents
    desk, url = browse(team), f"/incidents/{kept.pk}/merge/"
    assert f"#{kept.pk} remains" in desk.get(url).text
    assert desk.post(url, {"incidents": f"#{by_page.pk}"}).url == kept.get_absolute_url()
    client = api(key=build.key(deployment.deployer, "read", "triage"))
    client.post(f"/api/v1{url}", {"incidents": [by_api.pk]})
    assert survivors() == [kept]


def test_a_page_from_when_merges_went_the_other_way_merges_nothing(incidents, team, browse):
    one, two, _ = incidents
    page = browse(team).post(f"/incidents/{one.pk}/merge/", {"incident": two.pk})
    assert "Give the number of at least one incident" in page.text
    assert len(survivors()) == 3


@pytest.mark.parametrize(("action", "field"), [("publish", "heading"), ("rename", "name")])
def test_a_title_that_is_too_long_is_refused_at_its_field(incidents, team, browse, action, field):
    given = {field: "x" * 300, "summary": "It went wrong."}
    page = browse(team).post(f"/incidents/{incidents[0].pk}/{action}/", given)
    assert "The limit is" in page.context["form"].errors[field][0]
