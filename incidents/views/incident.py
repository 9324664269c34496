"""An incident's pages."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from core.actors import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate
from incidents import states
from incidents.choices import Severity
from incidents.forms.incident import ACTIONS
from incidents.models import Incident
from incidents.selectors import access, dossier, patterns
from incidents.selectors.timeline import timeline
from incidents.services import verdicts
from supplychain.selectors import Traces


def _incident(request: Request, pk: int) -> Incident:
    return get_object_or_404(access.incidents(request.viewer), pk=pk).current()


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    from incidents.selectors import likeness

    viewer, incident = request.viewer, _incident(request, pk)
    if incident.pk != pk:
        return redirect(incident)
    may_triage = viewer.may(Right.TRIAGE, incident.deployment.deployer_id)
    page = paginate(request, dossier.voices(viewer, incident), 20, most=100)
    inline = ("triage", "note", "land", "seen", "accept", "judge") if may_triage else ()
    evidence = dossier.telling_evidence(viewer, incident)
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
        "reports": dossier.with_copies(viewer, incident, list(page)),
        "spread": likeness.spread(viewer, incident),
        "duplicates": likeness.duplicates(viewer, incident),
        "linked": dossier.linked(viewer, incident),
        "unread": dossier.unread(viewer, incident),
        "unseen": dossier.unseen(viewer, incident),
        "sources": dossier.sources(viewer, incident),
        "earlier_fixes": dossier.fixes(viewer, incident).exclude(pk=incident.fix_id or 0),
        "verdict": verdicts.verdict(incident) if incident.fix_id else None,
        "evidence": evidence,
        "judged": {row.pk for row, _ in evidence if row.is_judged and verdicts.was_judged(row)},
        "corrections": dossier.undoable(viewer, incident) if may_triage else [],
        "timeline": timeline(viewer, incident, is_brief=True),
    }
    return render(request, "team/incident.html", context)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    incident = _incident(request, pk)
    request.viewer.require(Right.TRIAGE, incident.deployment.deployer_id)
    back, subject = incident.get_absolute_url(), f"#{incident.pk} · {incident.team_title}"
    return actions.handle(request, ACTIONS, action, request.viewer, incident, back, subject)


@login_required
@require_safe
def like(request: Request, pk: int) -> HttpResponse:
    from incidents.selectors import likeness

    incident = _incident(request, pk)
    request.viewer.require(Right.TRIAGE, incident.deployment.deployer_id)
    context = {"incident": incident, "candidates": likeness.candidates(request.viewer, incident)}
    return render(request, "team/like.html", context)


@login_required
@require_safe
def pattern_list(request: Request) -> HttpResponse:
    page, traces = paginate(request, patterns.patterns(request.viewer), 20), Traces()
    views = [patterns.view(request.viewer, pattern, traces) for pattern in page]
    return render(request, "team/patterns.html", {"page": page, "patterns": views})


@login_required
@require_safe
def pattern(request: Request, pk: int) -> HttpResponse:
    found = patterns.patterns(request.viewer).filter(pk=patterns.leads_to(pk)).first()
    if found is None:
        raise Http404
    if found.pk != pk:
        return redirect(found)
    return render(request, "team/pattern.html", {"view": patterns.view(request.viewer, found)})
