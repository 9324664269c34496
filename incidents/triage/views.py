"""An incident's pages."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate
from incidents import states
from incidents.choices import Severity
from incidents.fixes import verdicts
from incidents.models import Incident
from incidents.reports import access
from incidents.triage import incident_page
from incidents.triage.forms import ACTIONS
from incidents.triage.timeline import timeline


def _incident(request: Request, pk: int) -> Incident:
    return get_object_or_404(access.incidents(request.viewer), pk=pk).current()


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    from incidents.grouping import similarity

    viewer, incident = request.viewer, _incident(request, pk)
    if incident.pk != pk:
        return redirect(incident)
    may_triage = viewer.may(Right.TRIAGE, incident.deployment.deployer_id)
    page = paginate(request, incident_page.voices(viewer, incident), 20, limit=100)
    inline = ("triage", "note", "land", "seen", "accept", "judge") if may_triage else ()
    evidence = incident_page.telling_evidence(viewer, incident)
    may_close = incident.state in states.TRANSITIONS[states.State.DISMISSED]
    is_inside = access.is_insider(viewer, incident.deployment)
    is_outweighed = is_inside and incident.level > (incident.severity or Severity.CRITICAL)
    context = {
        "incident": incident,
        "is_inside": is_inside,
        "is_outweighed": is_outweighed,
        "has_news": is_inside and not is_outweighed and incident.attention in ("graver", "more"),
        "may_triage": may_triage,
        "is_deployer": incident.deployment.deployer_id in viewer.organisations(Right.TRIAGE),
        "may_dismiss": may_close and not verdicts.against(incident).exists(),
        "forms": {name: ACTIONS[name](viewer, incident) for name in inline},
        "severities": Severity.choices,
        "page": page,
        "reports": incident_page.with_copies(viewer, incident, list(page)),
        "spread": similarity.spread(viewer, incident),
        "duplicates": similarity.duplicates(viewer, incident),
        "linked": incident_page.linked(viewer, incident),
        "unread": incident_page.unread(viewer, incident),
        "unseen": incident_page.unseen(viewer, incident),
        "sources": incident_page.sources(viewer, incident),
        "earlier_fixes": incident_page.fixes(viewer, incident).exclude(pk=incident.fix_id or 0),
        "verdict": verdicts.verdict(incident) if incident.fix_id else None,
        "evidence": evidence,
        "judged": {row.pk for row, _ in evidence if row.is_judged and verdicts.was_judged(row)},
        "corrections": incident_page.undoable(viewer, incident) if may_triage else [],
        "timeline": timeline(viewer, incident, is_brief=True),
    }
    return render(request, "incidents/triage/incident.html", context)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    incident = _incident(request, pk)
    request.viewer.require(Right.TRIAGE, incident.deployment.deployer_id)
    back, subject = incident.get_absolute_url(), f"#{incident.pk} · {incident.team_title}"
    return actions.handle(request, ACTIONS, action, request.viewer, incident, back, subject)


@login_required
@require_safe
def like(request: Request, pk: int) -> HttpResponse:
    from incidents.grouping import similarity

    incident = _incident(request, pk)
    request.viewer.require(Right.TRIAGE, incident.deployment.deployer_id)
    context = {"incident": incident, "candidates": similarity.candidates(request.viewer, incident)}
    return render(request, "incidents/triage/like.html", context)
