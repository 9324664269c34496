"""A provider's fix: who is told, who has adopted it, and when it lands for an incident."""

from datetime import timedelta

import pytest

from core import clock
from core.actors import COMMAND, reporter
from core.errors import Conflict, Refused
from incidents.fixes import services as fixes
from incidents.fixes import shipping, verdicts
from incidents.fixes.adoption import Reach
from incidents.referrals import services, upstream
from incidents.triage import regrouping
from supplychain.lineage import ai_models
from supplychain.registry import releases
from tests import build


def day(offset):
    return clock.today() + timedelta(days=offset)


def ship(deployment, version, *models, starts=0):
    made = releases.record_release(
        actor=COMMAND, deployment=deployment, version=version, models=models, starts_on=day(starts)
    )
    build.run_jobs()
    return made


def standings(fix):
    return {item.deployment.slug: (item.state, item.days) for item in Reach(fix).standings()}


@pytest.fixture
def fix(referral, provider, base):
    """Announced ten days ago, in a version that itself derives from the affected one."""
    services.answer_referrals(
        actor=provider, referrals=[referral], answer="accepted", cause="model"
    )
    ai_models.add_model(actor=COMMAND, name="basis/two", parents=[("basis/one", "finetune")])
    ai_models.add_model(actor=COMMAND, name="acme/tuned-2", parents=[("basis/two", "finetune")])
    with build.days_ago(10):
        made = upstream.announce(
            actor=provider,
            affected=[base],
            fixed_model="basis/two",
            title="It forgets",
            description="It remembers now.",
            referrals=[referral],
        )
        build.run_jobs()
    return made


def test_each_exposed_deployment_is_told_once_also_one_that_starts_later(fix, team, mailoutbox):
    def told():
        return [mail.to[0] for mail in mailoutbox if "has a fix" in mail.subject]

    late = build.deployment("late", "Late", "late/tuned")
    safe = build.deployment("safe", "Safe", "safe/tuned", base="basis/two")
    owner, _ = build.member(late.deployer), build.member(safe.deployer)
    build.run_jobs()
    ship(late, "2", "basis/one")
    assert sorted(told()) == [team.user.email, owner.user.email]
    assert standings(fix) == {"helper": ("exposed", 10), "late": ("exposed", 0)}


def test_a_merge_of_the_fix_with_an_affected_model_is_still_exposed(fix, deployment, incident):
    parents = [("basis/two", "merge"), ("acme/tuned", "merge")]
    ai_models.add_model(actor=COMMAND, name="acme/blend", parents=parents)
    ship(deployment, "2", "acme/blend")
    assert standings(fix) == {"helper": ("exposed", 10)}
    assert build.fresh(incident).fix is None


def test_it_lands_with_the_release_and_the_loop_goes_on(fix, deployment, incident, shared, client):
    assert build.fresh(incident).state == "new"
    ship(deployment, "2", "acme/tuned-2", "basis/one", starts=-5)
    assert standings(fix) == {"helper": ("exposed", 10)}
    release = ship(deployment, "3", "acme/tuned-2", starts=-3)
    ship(deployment, "4", starts=-1)
    assert standings(fix) == {"helper": ("adopted", 7)}
    own = build.fresh(incident).fix
    assert (own.release, own.landed_at.date(), own.is_backdated) == (release, day(-3), True)
    assert "after 7 days" in client.get(fix.get_absolute_url()).text
    verdicts.answer_fix(actor=reporter(shared.pk), worked=True)
    upstream.follow_all()
    assert build.fresh(incident).state == "verified"


def test_a_future_release_lands_it_only_on_its_day(fix, deployment, incident):
    release = ship(deployment, "2", "basis/two", starts=3)
    assert build.fresh(incident).fix is None
    assert Reach(fix).standing(deployment).planned == release
    with build.days_ago(-3):
        upstream.follow_all()
        assert standings(fix) == {"helper": ("adopted", 13)}
    assert build.fresh(incident).fix.landed_at.date() == day(3)


def test_a_corrected_release_moves_the_landing_or_undoes_it(fix, team, deployment, incident):
    release = ship(deployment, "2", "basis/two", starts=-2)

    def correct(starts):
        releases.correct_release(actor=team, release=release, starts_on=day(starts), ends_on=None)
        build.run_jobs()
        return build.fresh(incident)

    assert correct(-6).fix.landed_at.date() == day(-6)
    planned = correct(5)
    assert (planned.state, planned.fix.landed_at) == ("fix_planned", None)
    with pytest.raises(Conflict, match="only with a live release"):
        fixes.land_fix(actor=team, fix=planned.fix, release=release)
    assert correct(-1).state == "fix_landed"


def test_a_rollback_exposes_again_and_shipping_again_lands_from_then(
    fix, team, deployment, incident
):
    release = ship(deployment, "2", "basis/two", starts=-4)
    shipping.roll_back_release(actor=team, release=release)
    build.run_jobs()
    assert (standings(fix)["helper"][0], build.fresh(incident).state) == ("exposed", "fix_planned")
    shipping.ship_release(actor=team, deployment=deployment, version="2")
    build.run_jobs()
    assert build.fresh(incident).fix.landed_at.date() == day(0)
    ship(deployment, "3", "acme/tuned")
    assert build.fresh(incident).state == "fix_planned"


def test_moving_on_to_an_unrelated_model_keeps_a_landing_and_is_no_adoption(
    fix, deployment, incident
):
    ship(deployment, "2", "basis/two", starts=-4)
    ship(deployment, "3", "else/m")
    assert standings(fix) == {"helper": ("left", None)}
    assert build.fresh(incident).state == "fix_landed"


def test_a_persons_own_fix_or_rollback_stands_until_they_ask(
    fix, team, deployment, incident, browse
):
    own = build.fix(incident, actor=team, landed=False)
    ship(deployment, "2", "basis/two")
    assert build.fresh(incident).fix == own
    client = browse(team)
    assert "is not this incident's fix" in client.get(incident.get_absolute_url()).text
    client.post(f"/incidents/{incident.pk}/upstream-fix/", {"upstream_fix": fix.pk})
    taken = build.fresh(incident).fix
    assert (taken.description, bool(taken.landed_at)) == ("It remembers now.", True)
    fixes.roll_back_fix(actor=team, fix=taken)
    upstream.follow_all()
    assert build.fresh(incident).state == "fix_planned"


def test_it_lands_for_the_incident_that_the_referred_one_was_merged_into(
    fix, team, deployment, incident
):
    heir = build.incident(build.report(deployment))
    regrouping.merge(actor=team, target=heir, incident_ids=[incident.pk])
    ship(deployment, "2", "basis/two")
    assert build.fresh(heir).state == "fix_landed"


def test_a_fix_names_only_its_providers_own_models(referral, provider, base, api):
    maker = api(key=build.key(base.provider, "read", "release"))
    good = {"affected": [base.name], "fixed_model": "basis/2", "title": "T", "description": "D"}
    for status, change in [
        (400, {"fixed_model": "basis/one"}),
        (400, {"fixed_model": "acme/tuned"}),
        (400, {"fixed_model": "nonsense"}),
        (400, {"affected": [base.name, "acme/tuned"]}),
        (403, {"affected": ["acme/tuned"]}),
        (409, {"referrals": [referral.pk]}),
        (201, {}),
    ]:
        response = maker.post("/api/v1/upstream-fixes/", good | change, format="json")
        assert response.status_code == status, change
    [row] = api().get(f"/api/v1/upstream-fixes/{response.json()['id']}/adoption/").json()["results"]
    assert (row["deployment"], row["state"], row["affected"]) == (
        "helper",
        "exposed",
        ["acme/tuned"],
    )


def test_an_incident_cannot_take_a_fix_for_a_model_that_it_never_ran(fix):
    other = build.deployment("other", "Other", "other/tuned", base="else/m")
    with pytest.raises(Refused, match="no model behind"):
        upstream.take_up(actor=COMMAND, incident=build.incident(build.report(other)), fix=fix)
