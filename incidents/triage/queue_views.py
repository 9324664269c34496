"""The trust team's queue and tray, and the operator's inbox."""

from collections.abc import Iterable

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from core.accounts.selectors import triagers
from core.actors import Actor
from core.db.counting import count
from core.errors import Refused
from core.jobs.runner import troubled
from core.log import events
from core.models import Event
from core.rights import Right
from core.web.actions import say_nothing_changed
from core.web.middleware import Request
from core.web.pages import ids_in, paginate
from core.web.stale import Shown
from incidents.choices import Dismissal, Severity
from incidents.models import Incident
from incidents.reports import access, visible
from incidents.states import State
from incidents.triage import queues, regrouping, services
from incidents.triage.filters import IncidentFilter
from incidents.triage.queues import MAX_COUNTED

PAGE = 50


@login_required
@require_safe
def queue(request: Request) -> HttpResponse:
    viewer, given = request.viewer, request.GET.copy()
    view = given.pop("view", ["open"])[-1]
    view = view if view in queues.VIEWS else "open"
    given.setlist("state", [state for state in given.getlist("state") if state])
    incidents = queues.by_priority(access.live_incidents(viewer))
    filters = IncidentFilter(given, incidents, request=request)
    page = paginate(request, filters.qs.filter(queues.VIEWS[view][1]), PAGE, limit=MAX_COUNTED)
    unordered = IncidentFilter(given, access.live_incidents(viewer), request=request).qs
    counts = queues.view_counts(unordered, is_search=bool(given.get("q")))
    deployers = {incident.deployment.deployer for incident in page}
    own = [deployer for deployer in deployers if viewer.may(Right.TRIAGE, deployer.pk)]
    context = {
        "page": page,
        "view": view,
        "views": [(name, label, counts[name]) for name, (label, _) in queues.VIEWS.items()],
        "only_counted": counts["counted"],
        "filters": filters.form,
        "is_filtered": any(given.get(name) for name in filters.filters),
        "deployments": access.deployments(viewer)[:200],
        "states": State.choices,
        "severities": Severity.choices,
        "reasons": [choice for choice in Dismissal.choices if choice[0] != Dismissal.OTHER],
        "may_triage": bool(own),
        "shown": _shown(
            (incident for incident in page if incident.deployment.deployer in own),
            "severity",
            "dismiss",
            "assign",
        ),
        "people": sorted({user for deployer in own for user in triagers(deployer)}, key=str),
        "set_aside": count(queues.tray(viewer), MAX_COUNTED),
        "ungrouped": count(queues.ungrouped(viewer), MAX_COUNTED),
    }
    return render(request, "incidents/triage/queue.html", context)


@login_required
@require_POST
def bulk(request: Request) -> HttpResponse:
    """One decision for all the ticked incidents: for all of them, or for none."""
    ids = ids_in(request.POST.getlist("incidents"))
    incidents = list(queues.by_priority(access.incidents(request.viewer).filter(pk__in=ids)))
    if len(incidents) != len(ids):
        raise Http404
    verb, _, value = request.POST.get("do", "").partition(":")
    try:
        if not incidents:
            raise Refused("Tick at least one incident first.")
        if gone := [incident for incident in incidents if incident.merged_into_id]:
            raise Refused(
                f"#{gone[0].pk} has been merged into #{gone[0].current().pk} meanwhile, so "
                "nothing was done. Tick the incidents again."
            )
        for incident in incidents:
            if _shown([incident], verb).changed_since(request.POST):
                raise Refused(
                    f"#{incident.pk} changed while your page was open, so nothing was done. "
                    "Check it, and tick the incidents again."
                )
        if verb == "fix":
            others = ",".join(str(incident.pk) for incident in incidents[1:])
            form = reverse("incident_action", args=[incidents[0].pk, "fix"])
            return redirect(f"{form}?incidents={others}")
        logged: list[Event] = []
        with events.watching(logged.append):
            done = _decide(request.viewer, incidents, verb, value)
        if logged:
            messages.success(request, done)
        else:
            say_nothing_changed(request)
    except Refused as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('queue')}?{request.GET.urlencode()}")


def _shown(incidents: Iterable[Incident], *verbs: str) -> Shown:
    """What each of these decisions would overwrite, as the queue shows it."""
    shown = Shown()
    for item in incidents:
        level = item.level, item.level == Severity.CRITICAL and item.report_count
        values = {"severity": level, "dismiss": (level, item.fix_id), "assign": item.assignee_id}
        shown |= {f"{verb} {item.pk}": [str(values[verb])] for verb in verbs if verb in values}
    return shown


def _named(incidents: list[Incident]) -> str:
    return f"#{incidents[0].pk}" if len(incidents) == 1 else f"{len(incidents)} incidents"


def _dismiss(actor: Actor, incidents: list[Incident], reason: Dismissal) -> str:
    dismissed, standing = [], []
    for incident in incidents:
        if incident.state == State.DISMISSED:  # it is here for its news: the dismissal stands
            standing.append(services.mark_seen(actor=actor, incident=incident))
        else:
            dismissed.append(services.dismiss(actor=actor, incident=incident, reason=reason))
    said = [f"Dismissed {_named(dismissed)}: {reason.label}."] if dismissed else []
    if standing:
        said.append(f"Marked {_named(standing)} as read: the earlier dismissal stands.")
    return " ".join(said)


@transaction.atomic
def _decide(actor: Actor, incidents: list[Incident], verb: str, value: str) -> str:
    incidents.sort(key=lambda incident: incident.deployment_id)  # one order of locks for everyone
    which = _named(incidents)
    if verb == "merge":
        if len(incidents) < 2:
            raise Refused("Tick two or more incidents to merge.")
        target = max(incidents, key=lambda incident: (incident.touched, incident.report_count))
        regrouping.merge(actor=actor, target=target, incident_ids=[item.pk for item in incidents])
        return f"Merged {which} into #{target.pk}. Its page can undo that."
    if verb == "dismiss" and value in Dismissal.values:
        return _dismiss(actor, incidents, Dismissal(value))
    if verb == "severity" and value in map(str, Severity.values):
        for incident in incidents:
            services.triage(actor=actor, incident=incident, severity=int(value))
        was = {incident.level.label.lower() for incident in incidents}
        return (
            f"Set {which} to {Severity(int(value)).label.lower()}, from {' or '.join(sorted(was))}."
        )
    if verb == "assign":
        for incident in incidents:
            user = triagers(incident.deployment.deployer).filter(pk__in=ids_in([value])).first()
            if value and not user:
                raise Refused(f"That person does not answer for {incident.deployment.deployer}.")
            services.triage(actor=actor, incident=incident, assignee=user)
        return f"Assigned {which} to {user or 'nobody'}."
    raise Refused("Choose what to do with the ticked incidents.")


@login_required
@require_safe
def tray(request: Request) -> HttpResponse:
    page = paginate(request, visible.for_lists(queues.tray(request.viewer)), PAGE)
    context = {"page": page, "visible_reports": visible.read_all(request.viewer, page)}
    return render(request, "incidents/triage/tray.html", context)


@login_required
@require_safe
def inbox(request: Request) -> HttpResponse:
    if not request.viewer.is_operator:
        raise Http404
    context = {"inbox": queues.inbox(request.viewer), "troubled": troubled().exists()}
    return render(request, "incidents/triage/inbox.html", context)
