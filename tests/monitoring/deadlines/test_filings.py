"""A filing that was recorded by mistake can be corrected or withdrawn."""

import pytest
from django.urls import reverse

from core.actors import COMMAND
from core.errors import Conflict, Refused
from core.models import Event
from incidents.triage.timeline import timeline
from monitoring.deadlines import reminders, selectors, services
from monitoring.models.deadlines import Clock
from tests import build
from tests.monitoring.deadlines.test_deadlines import AWARE, CODE, DAY, after, file, mark, running

REASON = {"actor": COMMAND, "reason": "The wrong line of the register."}


@pytest.fixture
def marked(deployment):
    """Its first report is due in 15 days, and each later one 28 days after the last."""
    return mark(build.incident(build.report(deployment)), f"{CODE} rights")


def test_late_corrected_to_in_time_shows_as_a_correction(marked, team, browse):
    with after(20):
        item = file(marked, "code-harm", reference="First")
    with after(21):
        client, page = browse(team), reverse("filing_action", args=[item.pk, "correct"])
        client.post(page, {"filed_at": "2028-09-02T16:00", "reference": "B", "reason": "A typo."})
        shown = client.get(marked.get_absolute_url()).text
        breaks = browse(build.person("op", is_operator=True)).get(reverse("breaks")).text
    assert build.fresh(item).state == Clock.State.FILED
    for words in ("corrected from late", "A typo.", "First"):
        assert words in shown
    assert "then corrected to in time" in breaks
    assert list(running(marked).values()) == [AWARE + 29 * DAY]
    assert Event.objects.get(kind="clock.filed").data["late"]
    assert "had been recorded as late" in timeline(team, marked.incident)[-1].sentence


def test_withdrawing_and_filing_again_hides_no_lateness(marked):
    with after(20):
        services.withdraw_filing(item=file(marked, "code-harm"), **REASON)
        assert file(marked, "code-harm", filed_at=AWARE + DAY).is_corrected_from_late


def test_a_withdrawn_filing_is_owed_again_and_can_be_missed(marked):
    with after(1):
        item = services.withdraw_filing(item=file(marked, "code-harm"), **REASON)
        assert running(marked) == {"code-harm": AWARE + 15 * DAY}
        assert list(selectors.unfiled_marks()) == [marked]
        with pytest.raises(Conflict):
            services.withdraw_filing(item=item, **REASON)
    with after(16):
        reminders.watch()
    assert Event.objects.get(kind="clock.missed").data["clock"] == item.pk


def test_a_series_is_withdrawn_from_its_end(marked):
    with after(1):
        file(marked, "code-harm")
    [rule] = running(marked)
    with after(10):
        second = file(marked, rule)
    with after(20):
        third = file(marked, rule)
        with pytest.raises(Conflict, match="later report"):
            services.withdraw_filing(item=second, **REASON)
        for item in (third, second):
            services.withdraw_filing(item=item, **REASON)
    assert running(marked) == {rule: AWARE + 29 * DAY}


def test_a_filing_under_a_withdrawn_mark_can_be_withdrawn_and_starts_nothing(marked):
    with after(1):
        item = file(marked, "code-harm")
        services.withdraw(mark=marked, **REASON)
    with after(30):
        assert services.withdraw_filing(item=item, **REASON).state == Clock.State.STOPPED
    assert running(marked) == {}


def test_a_correction_needs_a_reason_a_possible_time_and_a_change(marked):
    with after(1):
        item = file(marked, "code-harm")
        for wrong in ({"reason": " "}, {"filed_at": AWARE - DAY}, {"filed_at": AWARE + 2 * DAY}):
            with pytest.raises(Refused):
                services.correct_filing(item=item, **REASON | {"reference": "B"} | wrong)
        services.correct_filing(item=item, filed_at=item.filed_at, **REASON)
    assert not item.corrections.exists()


def test_the_api_corrects_and_withdraws(marked, deployment, api):
    client = api(key=build.key(deployment.deployer, "read", "triage"))
    with after(1):
        url = f"/api/v1/clocks/{file(marked, 'code-harm', reference='A').pk}/"
    with after(20):
        corrected = client.post(f"{url}correct/", {"reference": "B", "reason": "Typo."}).json()
        withdrawn = client.post(f"{url}withdraw/", {"reason": "Never sent."}).json()
    assert (corrected["state"], corrected["is_recorded_late"]) == ("filed", False)
    assert (withdrawn["state"], withdrawn["filed_at"]) == ("missed", None)
    earlier = [(old["reference"], old["is_withdrawal"]) for old in withdrawn["corrections"]]
    assert earlier == [("A", False), ("B", True)]
