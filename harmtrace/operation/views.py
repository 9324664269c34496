"""The operator's status pages, and the probes that monitoring calls."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST, require_safe
from prometheus_client.exposition import choose_encoder

from core.jobs import selectors
from core.web.middleware import Request
from core.web.pages import ids_in, paginate
from harmtrace.operation import metrics, readiness, services


def health(request: HttpRequest) -> HttpResponse:
    """Say that the process is alive. It asks no database, which a restart would not mend."""
    return HttpResponse("ok\n", content_type="text/plain")


@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    checks = readiness.checks()
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


@require_safe
def prometheus(request: Request) -> HttpResponse:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    has_token = token and constant_time_compare(given, f"Bearer {token}")
    if not (has_token or request.viewer.is_operator):
        raise Http404
    encode, media_type = choose_encoder(request.headers.get("Accept", ""))
    return HttpResponse(encode(metrics.registry), content_type=media_type)


@login_required
@require_safe
def jobs(request: Request) -> HttpResponse:
    if not request.viewer.is_operator:
        raise Http404
    page = paginate(request, selectors.failing(request.viewer), 50)
    context = {"page": page, "loads": selectors.loads(request.viewer)}
    return render(request, "harmtrace/operation/jobs.html", context)


@login_required
@require_POST
def retry(request: Request) -> HttpResponse:
    if not request.viewer.is_operator:
        raise Http404
    ids = ids_in(request.POST.getlist("job")) if "job" in request.POST else None
    if count := services.retry(actor=request.viewer, ids=ids):
        messages.success(request, f"Trying {count:,} job{'s' * (count != 1)} again.")
    else:
        messages.info(request, "Nothing to retry: it is running, or done.")
    return redirect("jobs")
