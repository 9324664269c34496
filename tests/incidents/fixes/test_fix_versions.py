"""Which versions have a fix: in recurrences, rates, retests, upstream fixes and CI's call."""

import pytest

from core.actors import COMMAND
from incidents.fixes import verdicts
from incidents.fixes.adoption import Reach
from incidents.models import Evidence
from incidents.referrals import upstream
from incidents.routing import attribution
from monitoring.evaluations.retests.services import record_retest
from supplychain.lineage.selectors import model_named
from tests import build
from tests.monitoring.evaluations.samples import auditor, upload
from tests.monitoring.watching import file, watch
from tests.shipping import Product, day


@pytest.fixture
def product(site):
    with build.days_ago(150):
        made = Product()
        made.ship("4.0.0", 0, "basis/one")
    return made


@pytest.fixture
def incident(product):
    """Fixed in 5.0.0, after which 4.0.1 came out."""
    with build.days_ago(100):
        report = build.report(product.deployment, version="4.0.0", share_with_researchers=True)
        made = build.incident(report)
        fix = build.fix(made, landed=False)
    with build.days_ago(60):
        product.ship("5.0.0", 0, fixes=[fix.pk])
    product.ship("4.0.1", 30)
    return build.fresh(made)


def after(incident, report):
    build.join(incident, report)
    return build.fresh(incident).state, Evidence.objects.get(report=report).recurrence


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("4.0.1", ("fix_landed", "")),
        ("3.8.2", ("fix_landed", "")),
        ("4.0.0 (418)", ("fix_landed", "")),
        ("5.0.0-beta.1", ("fix_landed", "")),
        ("3f9a1c2", ("fix_landed", "possible")),
        ("the previous one", ("fix_landed", "possible")),
        ("v5.0+12", ("regressed", "yes")),
        ("10.0", ("regressed", "yes")),
        ("", ("regressed", "yes")),
    ],
)
def test_only_a_version_with_the_fix_regresses_it(product, incident, version, expected):
    state, found = after(incident, product.file(version, 5))
    assert (state.replace("unverified", "fix_landed"), found) == expected


def test_a_backport_that_ships_the_fix_can_regress_it(product, incident):
    after(incident, product.file("4.0.1", 5))
    for _ in range(2):
        [told] = product.ship("4.0.1", 30, fixes=[incident.fix_id])["fixes"]
        assert told["outcome"] == "backported"
    assert build.fresh(incident).state == "regressed"


def test_a_stored_false_regression_is_left_for_a_person_to_judge(product, incident, monkeypatch):
    report = product.file("3.8.2", 5)
    with monkeypatch.context() as earlier:
        earlier.setattr(verdicts, "recurrence", lambda *given: "yes")
        assert after(incident, report) == ("regressed", "yes")
    attribution.mend()
    assert build.fresh(incident).state != "regressed"
    assert Evidence.objects.get(report=report).recurrence == "possible"


def test_correcting_or_withdrawing_its_release_hides_no_failed_fix(product, incident):
    first, path = product.file("5.0.0", 5), f"releases/{incident.fix.release_id}/"
    assert after(incident, first) == ("regressed", "yes")
    assert "fix" in str(product.call("post", f"{path}withdraw/", 409, reason="Never was."))
    product.call("patch", path, version="99")
    assert after(incident, product.file("5.0.0", 4))[1] == "possible"
    assert Evidence.objects.get(report=first).recurrence == "possible"
    assert build.fresh(incident).attention


def test_a_fix_that_cannot_land_costs_neither_the_release_nor_the_others(product, incident):
    other = build.incident(product.file())
    fix = build.fix(other, landed=False)
    for _ in range(2):
        told = product.ship("5.1", fixes=[incident.fix_id, fix.pk])["fixes"]
        assert [row["outcome"] for row in told] == ["already_landed", "landed"]
    assert "5.0.0" in told[0]["detail"] and build.fresh(other).state == "fix_landed"
    early = build.fix(build.incident(product.file()), landed=False)
    [told] = product.ship("6", -30, fixes=[early.pk])["fixes"]
    assert told["outcome"] == "refused" and "future" in told["detail"]
    assert product.deployment.releases.filter(version="6").exists()


def test_a_retest_goes_by_version_not_by_date(product, incident):
    releases = {item.version: item for item in product.deployment.releases.all()}
    outsider = auditor(product.deployment)

    def weight(before, after):
        results = upload(f"case,before,after\n{incident.reports.get().pk},fail,pass")
        pair = {"before": releases[before], "after": releases[after]}
        return record_retest(actor=outsider, incident=incident, file=results, **pair).weight

    assert weight("4.0.0", "4.0.1") == "off_fix"
    assert weight("4.0.1", "5.0.0") == "outside"


@pytest.mark.slow
@pytest.mark.parametrize(("version", "outcomes"), [("4.0.0", []), ("5.0.0", ["not_halved"])])
def test_reports_on_an_old_version_do_not_tell_against_a_fix_by_rate(product, version, outcomes):
    reports = file(product.deployment, range(101, 45, -1), version="4.0.0")
    with build.days_ago(45):
        incident = build.incident(*reports)
        product.ship("5.0.0", 0, fixes=[build.fix(incident, landed=False).pk])
    build.join(incident, *file(product.deployment, [*range(44, 0, -1)] * 2, version=version))
    assert [signal.facts["outcome"] for signal in watch("fix")] == outcomes


@pytest.fixture
def announced(product):
    with build.days_ago(50):
        words = {"title": "It forgets", "description": "It remembers now."}
        affected = [model_named("basis/one")]
        return upstream.announce(actor=COMMAND, affected=affected, fixed_model="basis/two", **words)


def standing(product, fix):
    found = Reach(fix).standing(product.deployment)
    return found.state, found.adopted_on


def test_a_backport_does_not_undo_the_adoption_of_an_upstream_fix(product, announced):
    product.ship("5.0.0", 40, "basis/two")
    product.ship("4.0.1", 20)
    assert standing(product, announced) == ("adopted", day(40))


def test_a_change_of_model_adopts_an_upstream_fix_on_its_own_day(product, announced):
    product.ship("4.0.0", 40, "basis/two")
    assert standing(product, announced) == ("adopted", day(40))
    assert Reach(announced).standing(product.deployment).is_backdated
    product.ship("4.0.0", 10, "basis/one")
    assert standing(product, announced) == ("exposed", None)
