"""The pages of retention, legal holds and erasure."""

from django.contrib.auth.decorators import login_required
from django.db.models import F
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from core.web import actions
from core.web.middleware import Request
from core.web.pages import download, paginate
from incidents.reports import access
from incidents.retention import flags, forms, ledger, selectors


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    viewer = request.viewer
    context = {
        "period": selectors.period(),
        "notice": selectors.notice(),
        "page": paginate(request, selectors.expiring(viewer), 50),
        "waiting": selectors.waiting(viewer)[:50],
    }
    return render(request, "incidents/retention/index.html", context)


@login_required
@require_safe
def holds(request: Request) -> HttpResponse:
    request.viewer.require_operator()
    found = selectors.holds(request.viewer).order_by(F("lifted_at").desc(nulls_first=True), "-pk")
    return render(request, "incidents/retention/holds.html", {"page": paginate(request, found, 50)})


@login_required
def hold_deployment(request: Request) -> HttpResponse:
    request.viewer.require_operator()
    return actions.handle(
        request, {"": forms.HoldDeployment}, "", request.viewer, None, reverse("holds")
    )


@login_required
def lift(request: Request, pk: int) -> HttpResponse:
    hold = get_object_or_404(selectors.holds(request.viewer), pk=pk)
    back = reverse("holds")
    return actions.handle(request, {"": forms.Lift}, "", request.viewer, hold, back, f"Hold {pk}")


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    report = get_object_or_404(access.reports(request.viewer), pk=pk)
    request.viewer.require_operator()
    back = report.get_absolute_url()
    return actions.handle(
        request, forms.ACTIONS, action, request.viewer, report, back, f"Report {pk}"
    )


@login_required
@require_safe
def erasure_list(request: Request) -> HttpResponseBase:
    request.viewer.require_operator()
    return download(ledger.rows(), "erasures.txt", "text/plain")


@login_required
@require_safe
def flagged(request: Request) -> HttpResponse:
    page = paginate(request, list(flags.waiting(request.viewer)), 20)
    return render(request, "incidents/retention/flags.html", {"page": page})


@login_required
def decide(request: Request, pk: int, action: str) -> HttpResponse:
    viewer, back = request.viewer, reverse("flags")
    if not (found := next((item for item in flags.waiting(viewer) if item.flag.pk == pk), None)):
        raise Http404
    return actions.handle(
        request, forms.FLAG_ACTIONS, action, viewer, found.flag, back, found.title
    )
