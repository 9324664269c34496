"""The page of research access."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from analytics.researchers import forms, selectors
from core.web import actions
from core.web.middleware import Request
from core.web.pages import paginate


@require_safe
def access(request: Request) -> HttpResponse:
    viewer = request.viewer
    context = {
        "may_research": selectors.may_research(viewer),
        "has_key": selectors.has_key(viewer),
        "application": selectors.applications(viewer).filter(user__exact=viewer.user).last(),
        "form": forms.Apply(viewer, None),
        "page": paginate(request, selectors.researchers(viewer), 50),
    }
    return render(request, "analytics/researchers/access.html", context)


@login_required
def act(request: Request, action: str) -> HttpResponse:
    back = reverse("research_access")
    return actions.handle(request, forms.OWN, action, request.viewer, None, back)


@login_required
def rule(request: Request, pk: int, action: str) -> HttpResponse:
    viewer = request.viewer
    if not viewer.is_operator:
        raise Http404
    target = get_object_or_404(selectors.applications(viewer), pk=pk)
    subject = f"{target.user.email} · {target.affiliation}"
    return actions.handle(request, forms.RULINGS, action, viewer, target, reverse("inbox"), subject)


@login_required
def end_access(request: Request, pk: int) -> HttpResponse:
    viewer, back = request.viewer, reverse("research_access")
    target = get_object_or_404(selectors.researchers(viewer), pk=pk)
    return actions.handle(request, {"": forms.EndAccess}, "", viewer, target, back, target.email)
