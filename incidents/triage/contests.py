"""The operator's rulings. A dismissal has one outcome, however many reporters contest it."""

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from core.actors import Actor
from core.errors import Conflict
from core.log import events
from core.models import Audited, Event
from core.text import checked
from incidents import states
from incidents.assessment import downgrades
from incidents.fields import MAX_NOTE
from incidents.fixes import verdicts
from incidents.fixes.events import INCIDENT_DISMISSED
from incidents.models import Contest, Incident, Note, Report
from incidents.reports import counts, masking
from incidents.reports.former_words import keep_former
from incidents.reports.locking import fresh_report
from incidents.states import State
from incidents.triage import services
from incidents.triage.events import CONTEST_RULED
from supplychain.locking import lock


def _last_dismissals(incident_ids: list[int]) -> list[int]:
    notes = Note.objects.filter(incident__in=incident_ids, kind=Note.Kind.DISMISSAL).order_by()
    return [pk for _, pk in notes.values_list("incident").annotate(Max("pk"))]


def is_overturned(incident: Incident) -> bool:
    """Whether a contest of its last dismissal, or a later one by a reporter of it, was upheld."""
    last = max(_last_dismissals([incident.pk]), default=0)
    own = Q(dismissal=last) | Q(report__incident=incident, dismissal__gt=last)
    return Contest.objects.filter(own, upheld=True).exists()


def _fresh(actor: Actor, contest: Contest) -> Contest:
    actor.require_operator()
    ids = {contest.deployment_id, contest.report.deployment_id or 0} - {0}
    for pk in sorted(ids):  # two, if the report has been routed elsewhere
        lock(pk)
    fresh_report(contest.report_id)
    return Contest.objects.get(pk=contest.pk)


@transaction.atomic
def rule_on_contest(*, actor: Actor, contest: Contest, upheld: bool, ruling: str) -> Contest:
    """Rule on a contest. Upholding reopens a dismissed incident, or undoes a downgrade.

    A ruling on a dismissal settles its other contests too. One that is made later is heard
    anew, and if it is upheld, so are those before it.
    """
    contest = _fresh(actor, contest)
    if contest.upheld is not None:
        raise Conflict("This contest has been ruled on.")
    dismissal = contest.dismissal
    if not upheld and dismissal and dismissal.incident.current().state != State.DISMISSED:
        raise Conflict("This dismissal cannot stand: its incident has been reopened since.")
    return _rule(actor, contest, upheld, checked(ruling, "ruling", MAX_NOTE, required=True))


@transaction.atomic
def correct_ruling(*, actor: Actor, contest: Contest, upheld: bool, ruling: str) -> Contest:
    """Change a ruling's words or its outcome. The incident follows the outcome.

    A downgrade that was undone is not made again, but the team is free to make it.
    """
    contest = _fresh(actor, contest)
    if contest.upheld is None:
        raise Conflict("This contest has not been ruled on yet.")
    ruling = checked(ruling, "ruling", MAX_NOTE, required=True)
    if contest.upheld == upheld:
        _record(actor, contest, upheld, ruling)
        return contest
    if not upheld and contest.dismissal:
        _dismiss_again(actor, contest.dismissal)
    return _rule(actor, contest, upheld, ruling)


def _rule(actor: Actor, contest: Contest, upheld: bool, ruling: str) -> Contest:
    if contest.dismissal is None:
        _record(actor, contest, upheld, ruling)
        if upheld and contest.downgrade:
            downgrades.overturn(actor, contest.downgrade)
        return contest
    dismissed = contest.dismissal.incident.current()
    concerned = {dismissed, contest.report.incident or dismissed}
    reopened = [
        incident
        for incident in concerned
        if upheld and incident.dismissal and incident.deployment_id == dismissed.deployment_id
    ]
    notes = _last_dismissals([pk for incident in reopened for pk in incident.family()])
    _record(actor, contest, upheld, ruling)
    settle(actor, contest, Contest.objects.filter(dismissal__in=[contest.dismissal_id, *notes]))
    for incident in reopened:
        services.reopen(actor=actor, incident=incident)
    return contest


def settle(actor: Actor, ruled: Contest, others: QuerySet[Contest]) -> None:
    """Give the others the same outcome. The ruling's words were for one reporter, so are masked."""
    if differing := list(others.exclude(upheld=ruled.upheld).order_by("pk")):
        shared = masking.mask_added(ruled.report, ruled.ruling, "")
        for other in differing:
            _record(actor, other, bool(ruled.upheld), shared)


def _record(actor: Actor, contest: Contest, upheld: bool, ruling: str) -> None:
    if (contest.upheld, contest.ruling) == (upheld, ruling):
        return
    report, deployment_id = contest.report, contest.deployment_id
    data: dict[str, object] = {"report": report.pk, "upheld": upheld}
    if contest.upheld is not None:
        data["former"] = keep_former(actor, deployment_id, contest.ruling, report)
    contest.upheld, contest.ruling = upheld, ruling
    about: list[Audited] = [report]
    if contest.dismissal:
        about.append(contest.dismissal.incident)
        counts.look_at(Report.objects.filter(pk=report.pk, deployment=deployment_id))
    else:
        data["downgrade"] = contest.downgrade_id
        about += Incident.objects.filter(reports=report, deployment=deployment_id)
    events.save(actor, CONTEST_RULED, contest, "ruling", about=about, data=data)


def _dismiss_again(actor: Actor, dismissal: Note) -> None:
    incident = Incident.objects.get(pk=dismissal.incident_id).current()
    if incident.state == State.DISMISSED:
        return
    is_as_reopened = incident.state == State.TRIAGED and incident.pk == dismissal.incident_id
    if not is_as_reopened or incident.fix_id or verdicts.against(incident).exists():
        raise Conflict("Its incident has moved on since, so the dismissal cannot be restored.")
    dismissed = Event.objects.filter(
        kind=INCIDENT_DISMISSED, entries__model="incidents.note", entries__record_id=dismissal.pk
    ).get()
    incident.state = states.check(incident.state, State.DISMISSED)
    incident.dismissal = dismissed.data["reason"]
    events.save(actor, INCIDENT_DISMISSED, incident, "state", data=dismissed.data)
    counts.recount([incident])
