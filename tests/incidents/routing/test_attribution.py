"""A report's release and models: never against what it says, and the same in every count."""

import csv
import io

import pytest

from analytics.datasets import rows
from core.actors import COMMAND, Actor, reporter
from core.jobs import queue
from core.log import verify
from core.rights import Right
from incidents.intake import services as intake
from incidents.models import Report
from incidents.referrals import selectors as referrals
from incidents.reporters import services as reporters
from incidents.reports import access, exports
from incidents.routing import attribution
from supplychain.lineage import ai_models
from supplychain.lineage.selectors import model_named
from supplychain.registry import releases
from supplychain.registry.attribution import History
from tests import build
from tests.shipping import Product, day

OLD, NEW = "tinowl/chat-3", "basis/two"


@pytest.fixture
def product(site):
    return Product()


@pytest.mark.parametrize(
    ("version", "days_ago", "expected"),
    [
        ("3.1", 700, (None, [], "version")),
        ("3.1", None, (None, [], "version")),
        ("", 700, (None, [], "date")),
        ("9.0", 700, ("9.0", [NEW], "early")),
        ("9.1", 5, (None, [NEW], "version")),
        ("v9", 5, ("9.0", [NEW], "")),
        ("the latest", 5, ("9.0", [NEW], "")),
        ("", None, ("9.0", [NEW], "")),
    ],
)
def test_the_only_release_gets_no_report_that_rules_it_out(product, version, days_ago, expected):
    product.ship("9.0", 100, NEW)
    assert product.trace(product.file(version, days_ago)) == expected


def test_a_release_with_no_version_takes_any_version(deployment):
    report = build.report(deployment, version="3.1", occurred_on=day(700))
    assert (report.release, report.conflict) == (deployment.releases.get(), "")


def test_an_unknown_release_traces_to_what_all_candidates_share(product):
    product.ship("1", 300, OLD, "acme/filter")
    product.ship("2", 200, OLD, "acme/filter")
    report = product.file()
    assert product.trace(report) == (None, ["acme/filter", OLD], "")
    product.ship("3", 100, NEW, "acme/filter")
    assert product.trace(report) == (None, ["acme/filter"], "")
    assert product.trace(product.file("1.5")) == (None, ["acme/filter", OLD], "version")


def test_a_backport_does_not_end_the_higher_version_or_take_its_model(product):
    product.ship("4.0", 300, OLD)
    product.ship("5.0", 200, NEW)
    assert product.ship("4.0.1", 100)["models"] == [OLD]
    assert product.trace(product.file("", 50)) == (None, [], "")
    assert product.trace(product.relay("", 50, "chat-3")) == ("4.0.1", [OLD], "")


def test_a_relayed_report_traces_to_the_model_that_it_names(product):
    product.ship("1", 100, NEW, "acme/filter")
    assert product.trace(product.relay("1", 5, "two-2026-08-06")) == ("1", [NEW], "")
    named, dated = product.relay("1", 5, "chat-3"), product.relay("", 5, OLD)
    assert product.trace(named) == ("1", [], "model")
    ai_models.add_model(actor=COMMAND, name=OLD)
    build.run_jobs()
    assert product.trace(named) == ("1", [OLD], "model")
    assert product.trace(dated) == (None, [OLD], "model")


def test_a_stranger_cannot_trace_a_report_to_a_model_that_the_product_never_ran(product):
    product.ship("1", 100, NEW)
    ai_models.add_model(actor=COMMAND, name=OLD)
    report = build.report(product.deployment, gen_ai={"request.model": OLD})
    assert product.trace(report)[1:] == ([], "model")


def test_every_count_goes_by_the_same_trace(product, browse, operator):
    product.ship("1", 300, NEW)
    product.ship("2", 200, NEW)
    ai_models.add_model(actor=COMMAND, name=OLD)
    shared, other, neither = product.file(), product.relay("2", 5, OLD), product.file("0.1", 700)
    incident = build.incident(shared, other, neither)
    table = csv.DictReader(io.StringIO("".join(exports.reports_csv(COMMAND, Report.objects.all()))))
    assert [(row["models"], row["conflict"]) for row in table] == [
        (NEW, ""),
        (OLD, "model"),
        ("", "version"),
    ]
    client, dataset = browse(operator), list(rows._report_models(Report.objects.all()))
    for name, report in ((NEW, shared), (OLD, other)):
        model = model_named(name)
        assert list(access.counted_reports(build.member(model.provider))) == [report]
        assert list(referrals.reports_on(incident, model)) == [report]
        assert [row[0] for row in dataset if row[1] == model.pk] == [report.pk]
    assert {model.name for model in access.published_trace(incident).ai_models} == {NEW, OLD}
    page = client.get(incident.get_absolute_url()).text
    assert OLD in page and NEW in page and "It names a model that the registry" in page
    page = client.get(other.get_absolute_url()).text
    assert "Conflict" in page and OLD in page and NEW not in page


def test_a_change_of_model_has_its_own_date(product):
    first = product.ship("1", 300, OLD)
    earlier, today = product.file("1", 200), product.file("1", 0)
    again = product.ship("1", None, NEW)
    assert (again["id"], again["models"], again["starts_on"]) == (first["id"], [NEW], str(day(300)))
    assert [period["models"] for period in again["periods"]] == [[OLD], [NEW]]
    assert product.trace(earlier) == product.trace(today) == ("1", [OLD], "")
    assert product.trace(product.file("1", 10)) == ("1", [OLD], "")
    assert product.trace(product.file("1", 0)) == product.trace(product.relay()) == ("1", [NEW], "")
    assert product.trace(product.file("1")) == ("1", [], "")
    assert product.ship("1", None, NEW) == product.ship("1", 300, OLD) == again


def test_a_release_can_return_to_a_model_and_keeps_an_added_one_throughout(product):
    for days_ago, model in ((300, OLD), (200, NEW), (100, OLD)):
        product.ship("1", days_ago, model)
    reports = [product.file("1", days_ago) for days_ago in (250, 200, 50)]
    assert [product.trace(report)[1] for report in reports] == [[OLD], [NEW], [OLD]]
    added = {"deployment": product.deployment, "version": "1", "models": ["acme/filter"]}
    releases.record_release(actor=COMMAND, **added)
    build.run_jobs()
    assert product.trace(reports[1])[1] == ["acme/filter", NEW]


def test_an_erased_report_keeps_its_trace_until_that_is_corrected(product):
    release = product.ship("1", 300, OLD)
    report = product.file("1", 200)
    reporters.erase_report(actor=reporter(report.pk))
    product.ship("2", 100, NEW)
    assert product.trace(report) == ("1", [OLD], "")
    product.call("patch", f"releases/{release['id']}/", models=["acme/own"], reason="A slip.")
    assert product.trace(report) == ("1", ["acme/own"], "")


def test_mending_dates_a_stored_change_from_the_log_and_leaves_additions(product):
    """0.1.0's call only added models, as `record_release` still does."""
    key = Actor("key:1", rights={product.deployer.pk: frozenset([Right.RELEASE])})
    for days_ago, version, actor, model in (
        (300, "1", key, OLD),
        (300, "2", key, OLD),
        (100, "1", key, NEW),
        (100, "2", COMMAND, NEW),
    ):
        with build.days_ago(days_ago):
            releases.record_release(
                actor=actor, deployment=product.deployment, version=version, models=[model]
            )
    reports = [product.file("1", 200), product.file("1", 50), product.file("2", 200)]
    for _ in range(2):
        queue.kinds["mend_attribution"].handler("")
    assert [product.trace(report)[1] for report in reports] == [[OLD], [NEW], [NEW, OLD]]
    assert product.deployment.releases.get(version="1").amendments.count() == 1


@pytest.mark.tampers
def test_attributing_again_does_not_hide_tampering(product):
    product.ship("1", 300, OLD)
    report = product.file("1", 200)
    Report.objects.filter(pk=report.pk).update(release=None)
    attribution.attribute_again(product.deployment.pk)
    assert "attribution differs" in verify.first_fault()


def test_a_release_recorded_while_a_report_is_committed_still_gets_it(product, monkeypatch):
    """On PostgreSQL, a release and its job can pass between intake's reading and its commit."""
    product.ship("1", 300, OLD)
    read_before = History(product.deployment.pk)
    product.ship("2", 1, NEW)
    monkeypatch.setattr(intake, "History", lambda pk: read_before)
    report = product.file("", 0)
    assert product.trace(report) == ("1", [OLD], "")
    build.group()
    assert product.trace(report) == ("2", [NEW], "")


@pytest.mark.parametrize(
    ("version", "expected"),
    [("Aurora", (None, "version")), ("an old one", (None, "version")), ("latest", ("Boreal", ""))],
)
def test_a_named_release_gets_no_report_that_names_another(product, version, expected):
    product.ship("Boreal", 100, NEW)
    assert product.trace(product.relay(version, 5))[::2] == expected
