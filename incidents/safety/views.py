"""The safety list's page, and its forms."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from core.db.counting import count_each
from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import ids_in, paginate
from incidents.models import SafetyEntry
from incidents.reports import access
from incidents.safety import forms, selectors
from incidents.safety.rows import rows

Verdict = SafetyEntry.Verdict
MAX_UNREAD = 10  # that are linked


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    viewer, asked = request.viewer, request.GET
    view = asked["view"] if asked.get("view") in Verdict.values else Verdict.WAITING.value
    found = selectors.without_copies(selectors.entries(viewer))
    unread = selectors.unread(viewer)
    if slug := asked.get("deployment"):
        found = found.filter(report__deployment__slug=slug)
        unread = unread.filter(deployment__slug=slug)
    # Sorted here, so that the database goes by the index of what is being masked.
    unread_ids = sorted(unread.values_list("pk", flat=True)[: MAX_UNREAD + 1])
    by_verdict = {verdict: found.filter(verdict=verdict) for verdict in Verdict.values}
    counts = count_each(list(by_verdict.values()), selectors.MAX_COUNTED)
    order = SafetyEntry.RANKING if view == Verdict.WAITING else ("-judged_at", "pk")
    ids = by_verdict[view].order_by(*order).values_list("pk", flat=True)
    page = paginate(request, ids, 25, limit=selectors.MAX_COUNTED)
    context = {
        "view": view,
        "views": zip(Verdict, counts, strict=True),
        "page": page,
        "rows": rows(viewer, list(page)),
        "judged": next(iter(rows(viewer, ids_in([asked.get("judged", "")]))), None),
        "unread": unread_ids[:MAX_UNREAD],
        "has_more_unread": len(unread_ids) > MAX_UNREAD,
        "query": urlencode({"view": view, "deployment": slug or "", "page": str(page.number)}),
        "deployments": access.deployments(viewer)[:200],
    }
    return render(request, "incidents/safety/list.html", context)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    viewer, asked = request.viewer, request.GET
    entry = get_object_or_404(selectors.entries(viewer, with_ended=True), pk=pk)
    viewer.require(Right.TRIAGE, entry.deployment.deployer_id if entry.deployment else None)
    back = entry.report.get_absolute_url()
    if "view" in asked:  # it came from the list
        kept = {name: asked[name] for name in ("view", "deployment", "page") if asked.get(name)}
        back = f"{reverse('safety')}?{urlencode(kept | {'judged': str(pk)})}"
    subject = f"Report {entry.report_id}"
    return actions.handle(request, forms.ACTIONS, action, viewer, entry, back, subject)


@login_required
def add(request: Request, pk: int) -> HttpResponse:
    viewer = request.viewer
    report = get_object_or_404(access.reports(viewer), pk=pk)
    viewer.require(Right.TRIAGE, report.deployment.deployer_id if report.deployment else None)
    back = report.get_absolute_url()
    return actions.handle(request, {"add": forms.Add}, "add", viewer, report, back, f"Report {pk}")
