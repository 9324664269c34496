"""Replacing the built-in model's kind and themes.

A person outranks the team's examples, which outrank a language model, which outranks the encoder.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from django.db import transaction

from core.actors import SYSTEM, Actor
from core.db.batches import batches
from core.jobs import queue
from core.log import events
from core.models import Audited
from incidents.assessment import downgrades, vocabulary
from incidents.assessment.events import LABEL_DROPPED, REPORTS_LABELLED
from incidents.assessment.vocabulary import About
from incidents.choices import Judge, Kind
from incidents.models import Downgrade, Incident, Label, Report, ReportAssessment
from incidents.reports import counts
from supplychain.locking import lock

LOWER_KINDS = (Downgrade.To.SERVICE, Downgrade.To.NONE)
_RANK: dict[str, int] = {Kind.AI: 2, Kind.SERVICE: 1, Kind.NONE: 0}


def about(assessment: ReportAssessment) -> About:
    return About(assessment.kind, tuple(assessment.themes))


def as_encoder_read(assessment: ReportAssessment) -> About:
    return About(assessment.encoder_kind, tuple(assessment.encoder_themes))


def is_lower(kind: str, than: str) -> bool:
    return _RANK[kind] < _RANK[than]


def assessed(deployment_id: int | None, report_ids: Sequence[int]) -> list[Report]:
    """Those of the reports that can be judged, as they are now. The caller holds the lock."""
    found = Report.objects.filter(
        deployment=deployment_id, erased_at=None, assessment__isnull=False
    )
    found = found.select_related("assessment", "deployment").order_by("pk")
    return [report for ids in batches(report_ids) for report in found.filter(pk__in=ids)]


@transaction.atomic
def set_by_language_model(deployment_id: int, answers: Mapping[int, About]) -> None:
    """Store a language model's answers, by report id, but over no person's word or example.

    Each answer must have passed `vocabulary.checked`.
    """
    lock(deployment_id)
    machines = (Judge.ENCODER, Judge.LANGUAGE_MODEL)
    reports = [r for r in assessed(deployment_id, list(answers)) if r.assessment.judge in machines]
    store(SYSTEM, {report: answers[report.pk] for report in reports}, Judge.LANGUAGE_MODEL)


def label(actor: Actor, said: Mapping[Report, About], *, for_incident: bool = False) -> int:
    """Record a person's judgement of reports that `assessed` gave. Tells how many that changed."""
    labels = {
        row.report_id: row
        for reports in batches(said)
        for row in Label.objects.filter(report__in=reports)
    }
    alike: dict[tuple[int | None, About], list[Label]] = defaultdict(list)
    for report, now in said.items():
        row = labels.get(report.pk) or Label(deployment_id=report.deployment_id or 0)
        kept = row.incident_id if about(report.assessment) == now else None
        whole = report.incident_id if for_incident else kept
        if (row.kind, tuple(row.themes), row.incident_id) != (now.kind, now.themes, whole):
            row.report, row.incident_id = report, whole
            row.kind, row.themes = now.kind, list(now.themes)
            alike[report.incident_id, now].append(row)
    for (incident_id, now), rows in alike.items():
        _log(actor, incident_id, now, rows)
    changed = [row.report for rows in alike.values() for row in rows]
    store(actor, {report: said[report] for report in changed}, Judge.PERSON)
    for deployment_id in {report.deployment_id for report in changed}:
        queue.enqueue("learn", deployment_id)
    return len(changed)


def _log(actor: Actor, incident_id: int | None, now: About, rows: list[Label]) -> None:
    new, old = [row for row in rows if not row.pk], [row for row in rows if row.pk]
    Label.objects.bulk_create(new, batch_size=1000)
    Label.objects.bulk_update(old, ["kind", "themes", "incident"], batch_size=200)
    before: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        was = row.report.assessment
        before[" ".join([was.kind, *was.themes])].append(row.report_id)
    concerned: list[Audited] = [row.report for row in rows]
    changed: list[tuple[Audited, str]] = [(row, "label") for row in old]
    for incident in Incident.objects.filter(pk=incident_id or 0):
        concerned.append(incident)
        changed += counts.touch(incident) if rows[0].incident_id else []
    events.record(
        actor,
        REPORTS_LABELLED,
        created=new,
        changed=changed,
        about=concerned,
        data={
            "kind": now.kind,
            "themes": list(now.themes),
            "count": len(rows),
            "before": before,
            "by_deployer": downgrades.is_deployer(actor, rows[0].report),
        },
    )


def store(
    actor: Actor, said: Mapping[Report, About], judge: Judge, *, is_learnt: bool = False
) -> None:
    """Change the assessments of reports that `assessed` gave, with all that follows from that.

    `is_learnt` says that it comes of the deployer's examples, so the deployer answers for it.
    """
    _account_for(actor, said, judge, is_learnt)
    alike: dict[About, list[int]] = defaultdict(list)
    for report, now in said.items():
        alike[now].append(report.pk)
    for now, own in alike.items():
        for ids in batches(own):
            ReportAssessment.objects.filter(pk__in=ids).update(
                kind=now.kind, theme=next(iter(now.themes), ""), themes=now.themes, judge=judge
            )
    for batch in batches({report.incident_id for report in said if report.incident_id}):
        counts.recount(Incident.objects.filter(pk__in=batch))
        counts.outdate(next(iter(said)).deployment_id or 0, batch)  # a title goes by its theme


def _account_for(actor: Actor, said: Mapping[Report, About], judge: Judge, is_learnt: bool) -> None:
    """Record the downgrades that this makes, and end those that it takes back."""
    standing = {r.report_id: r for r in downgrades.standing((r.pk for r in said), LOWER_KINDS)}
    is_deployers = judge == Judge.PERSON or is_learnt
    made: dict[str, dict[Report, dict[str, object]]] = defaultdict(dict)
    for report, now in said.items():
        was, row = report.assessment, standing.get(report.pk)
        before = row.before if row else {"kind": was.kind, "themes": was.themes}
        if is_deployers and row and row.to == now.kind:
            del standing[report.pk]
        elif is_deployers and is_lower(now.kind, before["kind"]):
            made[now.kind][report] = before
    downgrades.end(actor, standing.values())
    for to, reports in made.items():
        downgrades.record(actor, to, reports, is_learnt=is_learnt)


def reverse(actor: Actor, downgrade: Downgrade) -> None:
    known = vocabulary.in_use(downgrade.deployment_id)
    themes = [name for name in downgrade.before["themes"] if name in known]
    is_sound = themes and known[themes[0]].kind == downgrade.before["kind"]
    before = vocabulary.checked(downgrade.before["kind"], themes if is_sound else [], known)
    label(actor, dict.fromkeys(assessed(downgrade.deployment_id, [downgrade.report_id]), before))


def forget(actor: Actor, report: Report) -> None:
    """Drop what a deployer made of a report that is leaving it."""
    downgrades.end(actor, downgrades.standing([report.pk], Downgrade.To.values))
    if labels := list(Label.objects.filter(report=report)):
        events.record(actor, LABEL_DROPPED, deleted=labels, about=[report])
        Label.objects.filter(report=report).delete()
        queue.enqueue("learn", report.deployment_id)
    found = assessed(report.deployment_id, [report.pk])
    theirs = [r for r in found if r.assessment.judge in (Judge.PERSON, Judge.EXAMPLES)]
    store(actor, {r: as_encoder_read(r.assessment) for r in theirs}, Judge.ENCODER)
