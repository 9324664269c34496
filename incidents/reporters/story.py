"""What became of a report, for the person who holds its receipt."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q

from core import clock
from core.actors import Actor
from incidents.fixes import verdicts
from incidents.models import Contest, Downgrade, Evidence, Fix, Incident, Note, Remedy, Report
from incidents.reporters.standing import Standing, standing
from incidents.reports import owing, visible
from incidents.states import State
from incidents.triage import citations, dialogue
from supplychain.duties.selectors import answer_days


@dataclass(frozen=True)
class Story:
    visible_report: visible.VisibleReport
    incident: Incident | None
    standing: Standing | None
    is_claimed: bool
    outreach: list[datetime]
    fix: Fix | None
    questions: list[Evidence]
    verdict: verdicts.Verdict | None  # its numbers would let anyone probe, until it is published
    others: int | None
    dismissal: Note | None
    dismissed_under: int | None  # the version of the standard of harm
    answer_due_at: datetime | None
    contest: Contest | None
    downgrades: list[Downgrade]  # those that stand, or that they contested
    remedies: list[Remedy]

    @property
    def report(self) -> Report:
        return self.visible_report.report

    @property
    def masked_text(self) -> str:
        return str(self.report.masked.so_far("text"))

    @property
    def state(self) -> str:
        """The incident's state, or why the report has none."""
        if self.standing:
            return self.standing.state
        return "received" if self.report.status == Report.Status.WAITING else self.report.status

    @property
    def dismissal_reason(self) -> str | None:
        """Empty where the dismissal came before the report."""
        if self.incident is None:
            return None
        return self.incident.dismissal if self.dismissal else ""

    @property
    def is_overdue(self) -> bool:
        return self.answer_due_at is not None and self.answer_due_at < clock.now()

    @property
    def question(self) -> Evidence | None:
        return next((row for row in reversed(self.questions) if row.worked is None), None)


def _answer_due_at(report: Report) -> datetime | None:
    """When an answer is due, counted from when this reporter began to wait.

    Its incident's date would reveal earlier reports.
    """
    incident = report.incident
    if incident:
        is_waiting = incident.state == State.NEW and not incident.answered_at
    else:
        is_waiting = report.status == Report.Status.WAITING
    if not (is_waiting and report.deployment):
        return None
    own = owing.waited_for(Report.objects.filter(pk=report.pk))
    since: datetime | None = own.values_list("waiting_since", flat=True).first()
    return since and since + timedelta(days=answer_days(report.deployment))


def story(viewer: Actor) -> Story:
    found = Report.objects.select_related("deployment__deployer", "incident__fix", "release")
    report = found.get(pk=viewer.report_id or 0)
    incident = report.incident
    public = incident if incident and incident.publication_id else None
    outreach = Note.objects.filter(
        incident__in=incident.family() if incident else [], kind=Note.Kind.OUTREACH
    )
    dismissal = dialogue.standing_dismissal(incident)
    contests = report.contests.filter(Q(dismissal=dismissal) if dismissal else Q(downgrade=None))
    downgrades = report.downgrades.filter(Q(ended_at=None) | Q(contest__isnull=False))
    own = standing(report, incident) if incident else None
    if own and own.follows_dismissal:
        dismissal = None
    decision = citations.last_decision(incident) if incident and dismissal else None
    return Story(
        visible_report=visible.read(viewer, report),
        incident=incident,
        standing=own,
        is_claimed=bool(report.deployment and report.deployment.deployer.is_claimed),
        outreach=list(outreach.values_list("written_at", flat=True)),
        fix=incident.fix if incident else None,
        questions=verdicts.questions(report),
        verdict=verdicts.verdict(public) if public and public.fix_id else None,
        others=public.voice_count - 1 if public else None,
        dismissal=dismissal,
        dismissed_under=decision.version if decision else None,
        answer_due_at=_answer_due_at(report),
        contest=contests.order_by("pk").last(),
        downgrades=list(downgrades.select_related("contest").order_by("pk")),
        remedies=list(report.remedies.all()),
    )
