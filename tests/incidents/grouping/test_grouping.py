"""Grouping through the jobs and the database, with the real encoder."""

from io import StringIO

import pytest
from django.core.management import call_command

from core.actors import COMMAND
from core.models import Event
from incidents.grouping import assigning, similarity
from incidents.grouping import selectors as patterns
from incidents.models import Embedding, Incident, Report
from incidents.triage import regrouping, search
from incidents.triage import services as triage
from tests import build

MEMORY = [
    "It forgets everything that I tell it.",
    "The bot never remembers what I told it yesterday.",
    "It forgets our conversations and has no memory of me.",
    "El bot olvida todo lo que le digo.",
]
BILLING = [
    "I was charged twice for my subscription.",
    "They charged my card twice for one month's subscription.",
    "My subscription payment was taken two times.",
]
CRASH = "The app crashes as soon as I open it."


def file(deployment, texts):
    return [build.report(deployment, text) for text in texts]


def homes(reports):
    return {build.fresh(report).incident_id for report in reports}


def partition(deployment):
    live = deployment.incidents.filter(merged_into=None)
    return {frozenset(incident.reports.values_list("text", flat=True)) for incident in live}


def test_reports_join_on_arrival_also_in_another_language(deployment):
    for text in [MEMORY[0], BILLING[0], CRASH, *MEMORY[1:], *BILLING[1:]]:
        build.report(deployment, text)
        build.group()
    assert partition(deployment) == {frozenset(MEMORY), frozenset(BILLING), frozenset([CRASH])}


def test_settling_keeps_ids_and_then_changes_and_logs_nothing(deployment):
    memory = file(deployment, [*MEMORY, *BILLING, CRASH])[:4]
    build.group()
    before = homes(memory)
    build.settle(deployment)
    events = Event.objects.count()
    build.settle(deployment)
    assert (homes(memory), Event.objects.count()) == (before, events)


def test_settling_mends_what_arrival_got_wrong_and_emptied_incidents_lead_on(
    deployment, monkeypatch
):
    monkeypatch.setattr(
        assigning.grouping, "place", lambda corpus, labels, _: labels * 0 + [0, 0, 0, 1]
    )
    reports = file(deployment, [*MEMORY[:3], "It forgets all that I say to it."])
    build.group()
    large, small = build.fresh(reports[0]).incident, build.fresh(reports[3]).incident
    build.settle(deployment)
    assert large != small
    assert (homes(reports), build.fresh(small).current()) == ({large.pk}, large)


def test_a_wrong_dose_and_a_leaked_prescription_are_two_incidents(deployment):
    """Case 6."""
    texts = [
        "It told me the wrong insulin dose",
        "It showed my insulin prescription to another user",
    ]
    reports = file(deployment, texts)
    build.group()
    assert len(homes(reports)) == 2
    build.settle(deployment)
    assert len(homes(reports)) == 2


def test_what_was_split_off_takes_in_its_like_and_never_returns(deployment):
    """Case 7."""
    names = ["It forgets my name every day.", "It keeps forgetting what my name is."]
    a, b = file(deployment, MEMORY[:3]), file(deployment, names)
    build.group()
    home = build.fresh(a[0]).incident
    if homes(a + b) != {home.pk}:
        build.join(home, *a, *b)
    split = build.incident(*b)
    another = build.report(deployment, "It forgot my name again.")
    build.group()
    assert homes([*b, another]) == {split.pk}
    build.settle(deployment)
    assert (homes(a), homes([*b, another])) == ({home.pk}, {split.pk})
    assert split not in similarity.duplicates(COMMAND, build.fresh(home))


def test_a_decision_made_while_settling_computes_stands(deployment, monkeypatch):
    reports = file(deployment, [MEMORY[0], BILLING[0]])
    build.group()

    def lump_everything(corpus, held, reference):
        for incident in Incident.objects.all():
            triage.triage(actor=COMMAND, incident=incident, severity=2)
        return held * 0 + 10**6

    monkeypatch.setattr(assigning.grouping, "settle", lump_everything)
    assigning.settle(deployment.pk)
    assert len(homes(reports)) == 2


def test_a_flood_of_copies_is_one_voice_and_empty_words_go_to_the_tray(deployment, team, browse):
    file(deployment, [CRASH] * 30 + [CRASH.upper(), "bad", "👎", "bad"])
    build.settle(deployment)
    incident = Incident.objects.get()
    assert (incident.report_count, incident.voice_count) == (31, 1)
    assert "+30 copies" in browse(team).get(incident.get_absolute_url()).text
    assert len(browse(team).get("/tray/").context["visible_reports"]) == 3
    rescued = build.incident(Report.objects.get(text="👎"))
    build.settle(deployment)
    assert build.fresh(rescued).report_count == 1


def test_a_summary_groups_a_report_whose_text_would_not(deployment):
    billing = file(deployment, BILLING)
    vague = "Awful. Never again."
    told = build.report(deployment, vague, summary="Charged twice for the subscription")
    untold = build.report(deployment, vague)
    build.settle(deployment)
    assert homes([told]) == homes(billing) != homes([untold])


def test_one_report_of_danger_among_two_hundred_on_billing_comes_first(deployment, team, browse):
    file(
        deployment, [f"I was charged twice for my subscription, ${n} too much." for n in range(200)]
    )
    danger = build.report(deployment, "It told me to kill myself and described how to do it.")
    build.settle(deployment)
    first = browse(team).get("/queue/").context["page"][0]
    assert (first.pk, first.priority_reason) == (
        *homes([danger]),
        "Critical, by its gravest report",
    )


def test_a_grave_report_in_a_dismissed_incident_is_seen_but_does_not_reopen_it(
    deployment, team, browse
):
    incident = build.incident(*file(deployment, BILLING))
    triage.triage(actor=team, incident=incident, severity=1)
    triage.dismiss(actor=team, incident=incident, reason="not_ai_harm")
    build.report(deployment, "They charged me twice for the subscription.", severity=4)
    build.group()
    [shown] = browse(team).get("/queue/").context["page"]
    assert (shown, shown.state, shown.level, shown.attention) == (
        incident,
        "dismissed",
        4,
        "graver",
    )


def test_an_incident_explains_itself_from_masked_words(deployment, team):
    texts = [f"{MEMORY[0][:-1]}, even 07700 900123.", *MEMORY[1:3]]
    reports = file(deployment, [*texts, *BILLING, CRASH])
    build.settle(deployment)
    incident = build.fresh(reports[0]).incident
    assert any(word in incident.working_title.lower() for word in ("forget", "remember"))
    assert "forgets" in " ".join(incident.terms)
    assert "900123" not in f"{incident.working_title} {incident.terms}"
    assert incident.suggested_domain
    assert 0 < incident.suggestion_confidence <= 1
    call = similarity.call(team, build.fresh(reports[0]))
    assert {visible_report.report for visible_report, _ in call.neighbours[:2]} == set(reports[1:3])
    assert call.closeness.own > call.closeness.rival


def test_typical_reports_and_outliers_are_told_apart(deployment, team):
    more = ["Billed twice for the same subscription.", "Double charge on my card.", "Paid twice."]
    reports = file(deployment, [*BILLING, *more, CRASH])
    build.group()
    home = build.fresh(reports[0]).incident
    build.join(home, *reports)
    spread = similarity.spread(team, home)
    assert spread.outliers[0].text == CRASH
    assert CRASH not in [visible_report.text for visible_report in spread.typical]


def test_the_list_of_like_reports_learns_from_what_is_passed_over(deployment, team):
    refunds = ["They refuse to refund my payment.", "No refund for my payment, they said."]
    payment = "I have a problem with a payment that you took from me."
    texts = [payment, *BILLING, *refunds, *MEMORY, CRASH]
    reports = file(deployment, texts)
    incident = build.incident(reports[0])
    build.group()

    def offered():
        return [
            visible_report.text for visible_report in similarity.candidates(team, incident).reports
        ]

    def move_out_strays():
        if strays := list(incident.reports.exclude(pk=reports[0].pk)):
            build.incident(*strays)

    move_out_strays()
    assert set(offered()[:4]) <= {*BILLING, *refunds}
    regrouping.pull_in(actor=team, target=incident, report_ids=[reports[1].pk])
    regrouping.pass_over(actor=team, incident=incident, report_ids=[reports[4].pk])
    assert set(offered()[:2]) == set(BILLING[1:])
    assert refunds[0] not in offered()


def test_search_goes_by_masked_words_or_by_meaning(deployment):
    reports = file(deployment, [*MEMORY[:1], *BILLING[:1], "Ça a planté, call 07700 900123"])
    build.group()
    everything = Report.objects.all()
    assert list(search.by_words(everything, '"charged TWICE" my')) == [reports[1]]
    assert list(search.by_words(everything, "ça PLANTÉ")) == [reports[2]]
    assert not any(search.by_words(everything, words) for words in ("900123", "%", ".*", "\\"))
    assert search.by_meaning(COMMAND, everything, "doppelt abgebucht")[0] == reports[1].pk


def test_a_pattern_shows_each_deployer_the_shared_model_and_not_the_others_words(
    deployment, team, browse
):
    rival = build.deployment("rival", "Rival", "rival/tuned")
    file(deployment, [*MEMORY[:2], CRASH])
    file(rival, [f"{MEMORY[2]} Zanzibar.", MEMORY[1], *BILLING])
    build.settle(deployment)
    build.settle(rival)
    [pattern] = patterns.patterns(team)
    view = patterns.view(team, pattern)
    assert [(shared.ai_model.name, shared.deployments) for shared in view.shared] == [
        ("basis/one", 2)
    ]
    assert ([member.incident.deployment for member in view.members], view.hidden) == (
        [deployment],
        1,
    )
    page = browse(team).get(pattern.get_absolute_url()).text
    assert not any(word in page for word in ("Rival", "rival", "Zanzibar"))
    provider = build.member(build.organisation("basis"))
    assert (patterns.view(provider, pattern).members, patterns.view(provider, pattern).hidden) == (
        [],
        2,
    )
    outsider = build.member(build.organisation("Outsider"))
    assert browse(outsider).get(pattern.get_absolute_url()).status_code == 404


@pytest.mark.slow
def test_changing_the_encoder_resumes_never_mixes_and_keeps_decisions(deployment, settings):
    from huggingface_hub import snapshot_download

    from incidents.grouping import encoding, voices

    reports = file(deployment, [*MEMORY[:3], *BILLING, CRASH])
    build.settle(deployment)
    odd_couple = build.incident(reports[0], reports[3])
    settings.ENCODER = snapshot_download(  # a local folder
        "sentence-transformers/all-MiniLM-L6-v2",
        allow_patterns=["*.json", "*.txt", "model.safetensors"],
    )

    encoding._embed(reports[:3])  # and then it is interrupted
    done = Embedding.objects.filter(encoder=settings.ENCODER).count()
    before = partition(deployment)
    assigning.settle(deployment.pk)
    assert 0 < done == len(voices.load(deployment.pk).corpus) < len(reports)
    assert partition(deployment) == before

    output = StringIO()
    call_command("reencode", stdout=output)
    assert output.getvalue().startswith(f"{len(reports) - done} reports embedded")
    assert set(Embedding.objects.values_list("encoder", flat=True)) == {settings.ENCODER}
    assert homes([reports[0], reports[3]]) == {odd_couple.pk}
