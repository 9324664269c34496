"""A form on an old page undoes nobody's work, and no form claims what it did not do."""

import pytest
from django.urls import reverse

from core.actors import COMMAND
from incidents.triage import regrouping
from incidents.triage import services as triage
from supplychain.duties import questions, services
from tests import build
from tests.forms import Page

NOTHING = "Nothing changed"
FIELD, OTHER = [item.name for item in questions.DEPLOYER if not item.is_always_public][:2]


@pytest.fixture
def incident(deployment):
    return build.incident(build.report(deployment))


@pytest.fixture
def card(incident, team, browse):
    url = incident.get_absolute_url()
    return Page(browse(team), url, f"{url}triage/")


@pytest.fixture
def disclose(deployment):
    def save(texts=None, **audiences):
        services.disclose(actor=COMMAND, subject=deployment, texts=texts or {}, audiences=audiences)

    save({FIELD: "Old words."})
    return save


@pytest.fixture
def disclosures(deployment, team, browse):
    return lambda: Page(
        browse(team), reverse("disclosures_edit", args=["products", deployment.slug])
    )


def test_the_triage_card_keeps_what_a_colleague_saved(card, incident, team):
    triage.triage(actor=COMMAND, incident=incident, severity=4)
    card.send(assignee=team.user.pk)
    assert (build.fresh(incident).severity, build.fresh(incident).assignee) == (4, team.user)


def test_a_clash_is_shown_with_what_was_typed_and_can_be_sent_again(card, incident, team):
    triage.triage(actor=COMMAND, incident=incident, severity=4, assignee=team.user)
    answer = card.send(severity=1)
    assert (answer.status_code, build.fresh(incident).severity) == (409, 4)
    assert "changed to “Critical”" in answer.text
    card.next(answer).send()
    assert (build.fresh(incident).severity, build.fresh(incident).assignee) == (1, team.user)


def test_a_stale_form_leaves_a_restricted_field_restricted(deployment, disclose, disclosures):
    page = disclosures()
    disclose({FIELD: "Secret."}, **{FIELD: "auditors"})
    page.send(**{OTHER: "Mine."})
    last = deployment.disclosures.last()
    assert last.texts == {FIELD: "Secret.", OTHER: "Mine."}
    assert last.audiences == {FIELD: "auditors"}


@pytest.mark.parametrize("is_text_mine", [True, False])
def test_words_never_get_an_audience_chosen_for_other_words(
    deployment, disclose, disclosures, is_text_mine
):
    disclose(**{FIELD: "auditors"})
    page = disclosures()
    if is_text_mine:
        disclose(**{FIELD: "public"})
        answer = page.send(**{FIELD: "Secret."})
    else:
        disclose({FIELD: "Secret."})
        answer = page.send(**{f"{FIELD}_audience": "public"})
    last = deployment.disclosures.last()
    assert answer.status_code == 409
    assert "Secret." in answer.text
    assert last.audiences or last.texts[FIELD] == "Old words."


def test_a_value_can_be_changed_back_and_forth(deployment, disclose, team, browse):
    client, url = browse(team), reverse("disclosures_edit", args=["products", deployment.slug])
    for words in ("A", "B", "A", "B"):
        Page(client, url).send(**{FIELD: words})
        assert deployment.disclosures.last().texts[FIELD] == words


def test_an_old_page_does_not_dismiss_what_its_incident_was_merged_into(incident, team, browse):
    client, heir = browse(team), build.incident(build.report(incident.deployment))
    page = Page(client, f"{incident.get_absolute_url()}dismiss/")
    queue = Page(client, reverse("queue") + "?q=", reverse("bulk") + "?q=")
    regrouping.merge(actor=COMMAND, target=heir, incident_ids=[incident.pk])
    assert page.send(reason="intended").status_code == 409
    assert "has been merged" in queue.send(incidents=incident.pk, do="dismiss:intended").text
    assert build.fresh(heir).state != "dismissed"


def test_saving_what_is_there_says_that_nothing_changed(disclose, disclosures, team, browse):
    client, member = browse(team), team.user.memberships.get()
    role = Page(client, reverse("member_action", args=[member.pk, "role"]))
    for page in (disclosures(), role, Page(client, reverse("notifications"))):
        assert NOTHING in page.send().text


def test_the_queue_says_only_what_it_did(incident, team, browse):
    def decide(do):
        sent = {"incidents": incident.pk, "do": do}
        return browse(team).post(reverse("bulk"), sent, follow=True).text

    assert NOTHING not in decide("severity:3")
    assert NOTHING in decide("severity:3")
    assert "Dismissed #" in decide("dismiss:intended")
    assert "Dismissed #" not in decide("dismiss:not_ai_harm")
