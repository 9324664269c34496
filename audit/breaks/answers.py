"""Breaks in which somebody owed an answer."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from django.db.models import F, Min, Q, Value
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.text import Truncator

from audit.breaks.history import History
from audit.breaks.kinds import Break, Kind, end_of, on, span
from core import clock
from incidents.models import Contest, Report, SafetyEntry
from incidents.models.referrals import Referral
from incidents.referrals import selectors as referrals
from incidents.reports import handovers, owing
from incidents.safety.selectors import FIRST_LOOK_WITHIN
from monitoring.deadlines import selectors as deadlines
from monitoring.models.signals import Signal
from monitoring.signals.selectors import signals


def late_first_looks(history: History) -> Iterator[Break]:
    """Find reports that waited on the safety list for over a day, whatever became of them.

    The operator's lapse is listed under the report's product. A team is not told of its quarantine.
    """
    viewer, held = history.viewer, Q(report__status=Report.Status.QUARANTINED)
    operators = Q(report__deployment__in=history.deployments)
    if not viewer.is_operator:
        operators &= ~held | Q(report__deployment__in=viewer.granted)
    if history.with_unrouted:
        operators |= Q(report__deployment=None)
    late = SafetyEntry.objects.annotate(
        waited_until=Coalesce("looked_at", "ended_at", Value(clock.now()))
    ).filter(
        Q(owed_by__in=history.deployments) | (Q(owed_by=None) & operators),
        waited_until__gt=F("listed_at") + FIRST_LOOK_WITHIN,
    )
    for owed_by, deployment, report, status, listed, looked, ended in late.values_list(
        "owed_by",
        "report__deployment",
        "report",
        "report__status",
        "listed_at",
        "looked_at",
        "ended_at",
    ):
        due, outcome = listed + FIRST_LOOK_WITHIN, ""
        if looked:
            outcome = f"First judged {span(looked - due)} late."
        elif ended:
            outcome = f"Erased or handed on, unread, on {on(ended)}."
        what = f"Report {report} came onto the safety list on {on(listed)}."
        if owed_by is None:
            what += " It was unrouted or in quarantine, so the operator owed the look."
        is_hidden = status == Report.Status.QUARANTINED and not viewer.is_operator
        url = "" if is_hidden else reverse("report", args=[report])
        yield Break(Kind.UNREAD, owed_by or deployment, None, due, what, outcome, url)


def unanswered_incidents(history: History) -> Iterator[Break]:
    """Find tasks that were not answered in time.

    One that a person merged away is judged up to the merge. One merged automatically is not judged.
    """
    merged_at = {step.record_id: step.at for step in history.merges}
    buried: dict[int, list[tuple[datetime, datetime]]] = defaultdict(list)  # by heir
    for pk, incident in history.incidents.items():
        merge = merged_at.get(pk) if incident.merged_into_id else None
        owed, answered = incident.owed_since, incident.answered_at
        if not (owed and (incident.report_count or merge)):
            continue
        due = history.answer_due(incident.deployment_id, owed)
        if (answered or merge or clock.now()) <= due:
            continue
        if merge and not answered:
            buried[history.heir(pk).pk].append((due, merge))
        else:
            what = f"A task since {on(owed)}, with an answer due by {on(due)}."
            outcome = f"Answered {span(answered - due)} late." if answered else ""
            yield Break(Kind.UNANSWERED, incident.deployment_id, pk, due, what, outcome)
    for pk, times in buried.items():  # one line, or a day's tidying would fill the page
        count, longest = len(times), max(merge - due for due, merge in times)
        what = f"{count} overdue incident{pluralize(count)} ended up in this one."
        outcome = f"Merged, unanswered, up to {span(longest)} late."
        deployment = history.incidents[pk].deployment_id
        yield Break(Kind.UNANSWERED, deployment, pk, min(times)[0], what, outcome)


def unanswered_reports(history: History) -> Iterator[Break]:
    """Find reports in no incident whose reporters waited too long for an answer."""
    loose = Report.objects.filter(
        deployment__in=history.deployments,
        status__in=(Report.Status.WAITING, Report.Status.SET_ASIDE),
    ).exclude(receipt_hash="")
    first = Min("messages__sent_at", filter=Q(messages__from_reporter=False))
    rows = owing.waited_for(loose).values("pk", "waiting_since").annotate(answered=first)
    own_answers = {report.pk: _first_answer(report) for report in handovers.routed(loose)}
    for pk, deployment, filed, answered in rows.values_list(
        "pk", "deployment", "waiting_since", "answered"
    ):
        due, answered = history.answer_due(deployment, filed), own_answers.get(pk, answered)
        if (answered or clock.now()) > due:
            what = f"Report {pk} is in no incident. An answer was due by {on(due)}."
            outcome = f"Answered {span(answered - due)} late." if answered else ""
            url = reverse("report", args=[pk])
            yield Break(Kind.UNANSWERED, deployment, None, due, what, outcome, url)


def _first_answer(report: Report) -> datetime | None:
    """When a report was first answered, ignoring replies from a company that had it before."""
    replies = handovers.passed_on(report, report.messages.filter(from_reporter=False))
    return replies.values_list("sent_at", flat=True).first()


def contests(history: History) -> Iterator[Break]:
    outcomes = {
        None: "",
        True: "The operator ruled for the reporter.",
        False: "The dismissal stood.",
    }
    found = Contest.objects.filter(dismissal__incident__in=history.query)
    for pk, report, at, upheld in found.values_list(
        "dismissal__incident", "report", "made_at", "upheld"
    ):
        what = f"The reporter of report {report} contested the dismissal."
        yield Break(Kind.CONTESTED, history.heir(pk).deployment_id, pk, at, what, outcomes[upheld])


def ignored_referrals(history: History) -> Iterator[Break]:
    late = Q(answered_at__date__gt=F("due_on")) | Q(
        answered_at=None, withdrawn_at__date__gt=F("due_on")
    )
    found = Referral.objects.filter(Q(pk__in=referrals.ignored().values("pk")) | late)
    for item in found.filter(incident__in=history.query).select_related("ai_model__provider"):
        due, pk, outcome = end_of(item.due_on), item.incident_id, ""
        if item.answered_at:
            outcome = f"Answered {span(item.answered_at - due)} late."
        elif item.withdrawn_at:
            outcome = f"Withdrawn, unanswered, on {on(item.withdrawn_at)}."
        what = f"{item.ai_model.provider} owed an answer on {item.ai_model} by {on(item.due_on)}."
        deployment = history.heir(pk).deployment_id
        yield Break(Kind.IGNORED, deployment, pk, due, what, outcome, item.get_absolute_url())


def dismissed_signals(history: History) -> Iterator[Break]:
    """Find dismissed signals. An upstream one is listed under each deployment it touches."""
    found = signals(history.viewer).filter(state=Signal.State.DISMISSED).defer("series")
    ids = set(history.deployments.values_list("pk", flat=True))
    for signal in found.prefetch_related("affected"):
        touched = {item.pk for item in signal.affected.all()} | {signal.deployment_id}
        what = (
            f"{signal.get_kind_display()} signal of {on(signal.raised_at)}, dismissed with: "
            f"“{Truncator(signal.reason).chars(200)}”"
        )
        at, url = signal.answered_at or signal.raised_at, signal.get_absolute_url()
        for deployment in sorted(ids.intersection(touched)):
            yield Break(Kind.SIGNAL, deployment, signal.incident_id, at, what, url=url)


def missed_deadlines(history: History) -> Iterator[Break]:
    found = deadlines.missed(history.viewer) | deadlines.recorded_late(history.viewer)
    for item in found.filter(mark__incident__in=history.query):
        due, pk, outcome = item.due_at or item.starts_at, item.mark.incident_id, ""
        if item.is_corrected_from_late:
            outcome = "First recorded as filed late, then corrected to in time."
        elif item.is_recorded_late:
            outcome = "Said to have been filed in time, but said only afterwards."
        elif item.filed_at:
            outcome = f"Filed {span(item.filed_at - due)} late."
        elif item.stopped_at:
            outcome = f"Stopped, with nothing filed, on {on(item.stopped_at)}."
        what = f"{item.mark.organisation} owed “{item.name}” by {on(due)}."
        deployment = history.heir(pk).deployment_id
        yield Break(Kind.MISSED, deployment, pk, due, what, outcome, item.get_absolute_url())
