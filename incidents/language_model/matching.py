"""Having the language model match a batch of one deployment's reports, and moving them."""

from collections import Counter
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from core.actors import SYSTEM
from core.db.batches import batches
from incidents.assessment import names
from incidents.choices import Kind
from incidents.engine.language_model import matching
from incidents.grouping.events import REPORTS_MATCHED
from incidents.grouping.placement import Moves
from incidents.language_model import backlog, candidates, merges, state
from incidents.models import Incident, LanguageModel, PassedOver, Report, ReportAssessment
from supplychain.locking import lock

Match = ReportAssessment.Match
WINDOW = 1000  # the newest unmatched reports, from which a batch is taken
INCIDENTS_FOR_EACH = 2  # shortlisted, for each report that a batch may hold
MIN_SHORTLIST = 12


def next_batch(model: LanguageModel, deployment_id: int) -> list[Report]:
    """The newest unmatched report and others, theme by theme, so that like is seen beside like.

    One report stands for its copies.
    """
    window = list(backlog.unmatched(model, Q(deployment=deployment_id))[:WINDOW])
    _pass_by(deployment_id, window)
    owed = Report.objects.filter(pk__in=window, assessment__match=Match.OWED).order_by("-pk")
    found = list(owed.select_related("assessment", "deployment__deployer"))
    first = found[0].assessment.theme if found else ""
    found.sort(key=lambda r: (r.assessment.theme != first, r.assessment.kind, r.assessment.theme))
    voices: dict[str, Report] = {}
    for report in found:
        voices.setdefault(report.voice, report)
    return list(voices.values())[: matching.batch_for(model.batch)]


def _pass_by(deployment_id: int, report_ids: list[int]) -> None:
    """Leave to the encoder those that may not be moved, and copies of a text that has its place."""
    decided = Q(assessment__match=Match.PLACED) | Q(incident__touched=True)
    copies = Report.objects.filter(decided, deployment=deployment_id, voice=OuterRef("voice"))
    left = Report.objects.filter(~backlog.movable() | Exists(copies), pk__in=report_ids)
    _mark(list(left.values_list("pk", flat=True)), Match.LEFT)


def _mark(report_ids: Collection[int], match: str) -> None:
    for batch in batches(report_ids):
        ReportAssessment.objects.filter(pk__in=batch).update(match=match)


def match(model: LanguageModel, reports: list[Report]) -> None:
    deployment_id = reports[0].deployment_id or 0
    count = max(INCIDENTS_FOR_EACH * matching.batch_for(model.batch), MIN_SHORTLIST)
    shown = candidates.shortlist(deployment_id, reports, count)
    lines = [candidates.line(report) for report in reports]
    found = matching.match(state.chat(), lines, [item.candidate for item in shown])
    titles = [names.mask_about(reports[g.reports[0]], g.title)[:200] for g in found.groups]
    sent = {*reports, *(report for item in shown for report in item.examples)}
    with transaction.atomic():
        lock(deployment_id)
        if len(backlog.unchanged(sent)) < len(sent):
            return  # a title could hold words that have since been erased, so it is asked again
        moves = Moves(deployment_id)
        targets: dict[int, int] = {}
        for group, title in zip(found.groups, titles, strict=True):
            listed = None if group.incident is None else shown[group.incident].incident_id
            own = [reports[at] for at in group.reports]
            targets |= _place(moves, own, listed, title)
        moves.send(targets)
        _mark(targets, Match.PLACED)
        pairs = [(shown[a].incident_id, shown[b].incident_id) for a, b in found.merges]
        # Anyone can send a report that asks for merges, and the machine's have no undo.
        is_public = any(report.channel == Report.Channel.FIRST_HAND for report in reports)
        merges.carry_out(moves, pairs, only_propose=is_public)
        moves.commit(SYSTEM, REPORTS_MATCHED, deployment=deployment_id)
        answered = {at for group in found.groups for at in group.reports}
        backlog.note_attempt([r.pk for at, r in enumerate(reports) if at not in answered])
        state.count(matched=len(targets))


def _place(
    moves: Moves, reports: Sequence[Report], listed: int | None, title: str
) -> dict[int, int]:
    """Decide the incident of one group's reports and their copies, as far as they are free."""
    voices = {report.voice for report in reports}
    own = Report.objects.filter(deployment=moves.deployment_id, voice__in=voices, erased_at=None)
    free = own.filter(
        backlog.movable(), status__in=(Report.Status.GROUPED, Report.Status.SET_ASIDE)
    )
    free = free.exclude(status=Report.Status.SET_ASIDE, assessment__kind=Kind.NONE)
    target = moves.current(listed) if listed else None
    if target:
        refused = PassedOver.objects.filter(incident__in=target.family())
        free = free.exclude(voice__in=refused.values("report__voice"))
    origins = dict(free.values_list("pk", "incident"))
    _mark([report.pk for report in reports], Match.LEFT)
    if not origins:
        return {}
    target = target or _heir(moves, Counter(origins.values())) or moves.open()[0]
    if title:
        untitled = Incident.objects.filter(pk=target.pk, is_titled_by_model=False, title="")
        untitled.update(working_title=title, is_titled_by_model=True)
    return dict.fromkeys(origins, target.pk)


def _heir(moves: Moves, origins: Counter[int | None]) -> Incident | None:
    """The encoder's incident whose id a new one keeps: one that mostly goes into it."""
    established = candidates.established(moves.deployment_id)
    moves.load(origins)
    for pk, count in origins.most_common():
        is_most = pk and 2 * count > moves.incidents[pk].report_count
        if pk and is_most and not established.filter(pk=pk).exists():
            return moves.incidents[pk]
    return None
