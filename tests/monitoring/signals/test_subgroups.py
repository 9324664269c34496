import json

import pytest

from core.actors import COMMAND, reporter
from core.models import Event
from incidents.choices import Domain
from incidents.reporters import services as reporters
from monitoring.models.signals import Batch
from tests import build
from tests.monitoring.watching import server_of, set_base_rates, watch

OLDER, YOUNGER = {"age": "50-64"}, {"age": "18-29"}
RATES = {"age=50-64": 0.12, "gender=woman": 0.4}


@pytest.fixture(autouse=True)
def rates(deployment, team):
    set_base_rates(team, deployment, RATES)


def file(deployment, older, others, answer=YOUNGER, domain=Domain.DISCRIMINATION, **fields):
    return [
        build.report(deployment, domain=domain, attributes=attributes, **fields)
        for attributes in [OLDER] * older + [answer] * others
    ]


def test_a_planted_excess_is_found_and_told_once_with_its_base_rate(
    deployment, team, browse, mailoutbox
):
    file(deployment, 13, 6)
    assert not watch("subgroup"), "a batch needs twenty"
    file(deployment, 0, 1)
    [signal] = watch("subgroup")
    file(deployment, 13, 7)
    assert watch("subgroup") == [signal]
    [mail] = [mail for mail in mailoutbox if "signal" in mail.subject]
    assert mail.to == [team.user.email] and signal.get_absolute_url() in mail.body
    page = browse(team).get(signal.get_absolute_url()).text
    assert "Age: 50–64" in page and "12% of users, given by the deployer" in page
    assert "50-64" not in mail.body + str(list(Event.objects.filter(actor="system").values()))


def test_a_group_that_reports_at_its_share_raises_nothing(deployment):
    for _ in range(2):
        file(deployment, 3, 17)
        assert not watch("subgroup")
    assert Batch.objects.count() == 2


def test_no_group_of_ten_is_named_however_strong_the_evidence(deployment, operator):
    set_base_rates(operator, deployment, {"age=50-64": 0.01})
    file(deployment, 10, 10)
    assert not watch("subgroup")
    file(deployment, 1, 19)
    assert watch("subgroup")


def test_copies_other_harms_and_relayed_or_erased_reports_do_not_fill_a_batch(deployment):
    first = file(deployment, 14, 5)[0]
    file(deployment, 2, 0, text=first.text)
    file(deployment, 2, 0, domain=Domain.PRIVACY)
    file(deployment, 0, 2, actor=server_of(deployment))
    reporters.erase_report(actor=reporter(file(deployment, 1, 0)[0].pk))
    assert not watch("subgroup") and not Batch.objects.exists()


def test_a_report_erased_after_its_batch_closed_leaves_the_evidence(deployment, operator):
    set_base_rates(operator, deployment, {"age=50-64": 0.01})
    first = file(deployment, 10, 10)[0]
    watch("subgroup")
    reporters.erase_report(actor=reporter(first.pk))
    file(deployment, 1, 19)
    assert not watch("subgroup") and Batch.objects.count() == 2


def test_blanks_are_non_members_and_the_answered_only_result_is_a_lead_for_the_operator(
    deployment, team, operator, browse
):
    file(deployment, 11, 45, answer={})
    assert not watch("subgroup")
    url = f"/signals/deployments/{deployment.slug}/"
    assert "Unconfirmed lead in these: Age: 50–64" in browse(operator).get(url).text
    assert "50–64" not in browse(team).get(url).text


def test_the_deployer_sees_the_alarm_and_the_operator_only_rounded_evidence(
    deployment, team, operator, browse
):
    file(deployment, 9, 11)
    watch("subgroup")
    file(deployment, 17, 3)
    [signal] = watch("subgroup")
    url = f"/api/v1/signals/{signal.pk}/"
    assert [row["evidence"] for row in browse(operator).get(url).json()["series"]] == [10, 40]
    seen = browse(team).get(url).json()
    assert [sorted(row) for row in seen["series"]] == [["alarm", "day"]] * 2
    assert "members" not in json.dumps(seen)
    assert "rounded down" not in browse(team).get(signal.get_absolute_url()).text


@pytest.mark.parametrize("changed", [{"age=50-64": 0.6}, {"gender=woman": 0.4}])
def test_a_deployer_cannot_wipe_evidence_by_changing_the_base_rates(
    deployment, team, browse, changed
):
    file(deployment, 8, 11)
    set_base_rates(team, deployment, changed)
    file(deployment, 0, 1)
    assert not watch("subgroup")
    file(deployment, 10, 10)
    [signal] = watch("subgroup")
    assert (signal.facts["share"], signal.facts["version"]) == (0.12, 1)
    assert "version 2, given by the deployer" in browse(team).get(signal.get_absolute_url()).text


def test_a_real_change_in_the_users_raises_nothing(deployment, team):
    file(deployment, 2, 18)
    watch("subgroup")
    set_base_rates(team, deployment, {"age=50-64": 0.6})
    file(deployment, 16, 4)
    assert not watch("subgroup")


def test_the_operators_figures_replace_inflated_ones_for_past_batches_too(deployment, team):
    set_base_rates(team, deployment, {"age=50-64": 0.6})
    file(deployment, 14, 6)
    assert not watch("subgroup")
    set_base_rates(COMMAND, deployment, RATES)
    file(deployment, 4, 16)
    [signal] = watch("subgroup")
    assert signal.facts["source"] == "operator"
