from datetime import date
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from core import clock
from core.actors import COMMAND
from core.errors import Refused
from core.models import Event, Organisation
from supplychain.lineage import ai_models, graph
from supplychain.registry import deployments, releases, selectors
from tests import build


def run(*arguments):
    call_command(*arguments, stdout=StringIO())


def test_add_deployment_makes_what_is_missing_and_nothing_twice(site):
    arguments = ("add_deployment", "chat", "--deployer", "OpenAI, Inc.", "--model", "openai/gpt")
    run(*arguments)
    events = Event.objects.count()
    run(*arguments)
    run("add_deployment", "chat", "--deployer", "Open AI", "--model", "OpenAI/GPT")
    [release] = selectors.deployment_named("chat").releases.all()
    assert (release.starts_on, release.ends_on, release.ai_models.count()) == (None, None, 1)
    assert (Event.objects.count(), Organisation.objects.count()) == (events, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("bad slug", "--deployer", "A"), "no slug"),
        (("chat", "--deployer", "A", "--model", "gpt"), "provider/name"),
        (("chat", "--deployer", "!!"), "needs a name"),
        (("helper", "--deployer", "Other"), "already run by Acme"),
    ],
)
def test_a_bad_deployment_is_refused_whole(deployment, arguments, cause):
    before = Organisation.objects.count()
    with pytest.raises(CommandError, match=cause):
        run("add_deployment", *arguments)
    assert Organisation.objects.count() == before


def test_lineage_reaches_every_ancestor_once_and_takes_no_cycle(deployment):
    run("add_model", "basis/one", "--parent", "root/a", "--parent", "root/b", "--relation", "merge")
    run("add_model", "root/b", "--parent", "root/a")
    trace = graph.Traces()[build.report(deployment).model_set_id]
    assert [model.name for model in trace.upstream] == ["basis/one", "root/a", "root/b"]
    with pytest.raises(Refused, match="cycle"):
        ai_models.add_model(actor=COMMAND, name="root/a", parents=[("acme/tuned", "finetune")])


@pytest.fixture
def dated(site):
    made = deployments.add_deployment(actor=COMMAND, slug="dated", deployer=build.organisation())
    for version, month in ("1.0", 1), ("2.0", 6):
        releases.record_release(
            actor=COMMAND, deployment=made, version=version, starts_on=date(2025, month, 1)
        )
    return made


@pytest.mark.parametrize(
    ("version", "day", "release", "basis"),
    [
        ("v1.0", date(2025, 7, 1), "1.0", "version"),
        ("9.9", date(2025, 7, 1), None, "unknown"),
        ("", date(2025, 5, 31), "1.0", "date"),
        ("", date(2025, 6, 1), "2.0", "date"),
        ("", date(2024, 1, 1), None, "unknown"),
        ("9.9", None, None, "unknown"),
    ],
)
def test_attribution_goes_by_version_then_date(dated, version, day, release, basis):
    report = build.report(dated, version=version, occurred_on=day)
    assert (report.release and report.release.version, report.attribution) == (release, basis)
    assert report.version == version


def test_with_no_clue_the_only_release_is_taken(deployment):
    assert build.report(deployment).attribution == "only_release"


def test_correcting_a_release_attributes_again_with_an_event(dated):
    report = build.report(dated, occurred_on=date(2025, 5, 20))
    second = dated.releases.get(version="2.0")
    releases.correct_release(
        actor=COMMAND, release=second, starts_on=date(2025, 5, 1), ends_on=None
    )
    build.run_jobs()
    assert build.fresh(report).release == second
    assert Event.objects.get(kind="reports.attributed").data["count"] == 1


def test_the_api_keeps_the_registry_for_the_keys_own_organisation(deployment, api):
    client = api(key=build.key(deployment.deployer, "release"))
    model = {"name": "acme/next", "parents": [{"name": "basis/two", "relation": "adapter"}]}
    assert client.post("/api/v1/models/", model).json()["parents"] == [
        model["parents"][0] | {"standing": "asserted"}
    ]
    assert (
        client.post("/api/v1/deployments/", {"slug": "new", "deployer": "Acme"}).status_code == 201
    )
    assert (
        client.post("/api/v1/deployments/", {"slug": "x", "deployer": "Rival"}).status_code == 403
    )
    assert client.post("/api/v1/models/", {**model, "name": "basis/one"}).status_code == 403
    assert not Organisation.objects.filter(name="Rival").exists()
    assert [d["slug"] for d in api().get("/api/v1/deployments/?q=new").json()["results"]] == ["new"]


def test_a_later_release_does_not_cost_an_undated_report_its_trace(deployment):
    report = build.report(deployment)
    releases.record_release(
        actor=COMMAND, deployment=deployment, version="2", starts_on=clock.today()
    )
    build.run_jobs()
    assert build.fresh(report).release == report.release is not None
    assert build.report(deployment).attribution == "unknown"
