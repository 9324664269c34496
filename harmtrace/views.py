"""The pages that belong to no one app."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular import renderers
from drf_spectacular.views import SpectacularAPIView

from core.accounts.selectors import has_operator
from core.web.middleware import Request
from incidents.referrals import selectors as referrals
from incidents.reports import access
from incidents.safety import selectors as safety


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {"has_operator": has_operator(), "has_published": access.published().exists()}
    return render(request, "harmtrace/home.html", context)


@login_required
def start(request: Request) -> HttpResponse:
    """Redirect a person to the first page for their role."""
    viewer = request.viewer
    if (viewer.is_operator or viewer.rights) and safety.count_waiting(viewer):
        return redirect("safety")
    if viewer.is_operator:
        return redirect("inbox")
    if viewer.granted and not viewer.rights:
        return redirect("breaks")
    if referrals.received(viewer).filter(referrals.WAITING).exists():
        return redirect("referrals")
    if access.deployments(viewer).exists():
        return redirect("queue")
    if viewer.is_researcher:
        return redirect("explore")
    return redirect("dashboard" if viewer.rights else "claim")


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"detail": "There is no such route. See /api/v1/."}, status=404)


class Schema(SpectacularAPIView):
    """JSON unless YAML is asked for, since a YAML parser reads both."""

    renderer_classes = [
        renderers.OpenApiJsonRenderer2,
        renderers.OpenApiJsonRenderer,
        renderers.OpenApiYamlRenderer,
        renderers.OpenApiYamlRenderer2,
    ]
