"""The registry's public pages."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from core.models import Organisation
from core.web.pages import paginate
from supplychain import selectors


@require_safe
def registry(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "")
    context = {
        "query": query,
        "page": paginate(request, selectors.deployments_matching(query), 30),
        "ai_models": selectors.ai_models().filter(name__icontains=query)[:50],
    }
    return render(request, "registry/index.html", context)


@require_safe
def deployment(request: HttpRequest, slug: str) -> HttpResponse:
    found, traces = get_object_or_404(selectors.deployments(), slug=slug), selectors.Traces()
    context = {
        "deployment": found,
        "releases": [(release, traces[release.pk]) for release in found.releases.reverse()[:50]],
        "site_url": settings.SITE_URL,
    }
    return render(request, "registry/deployment.html", context)


@require_safe
def model(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(selectors.ai_models(), pk=pk)
    running = selectors.releases_on([pk]).values("deployment")
    context = {
        "model": found,
        "ancestry": selectors.ancestry([pk]),
        "descent": selectors.descent([pk]),
        "deployments": selectors.deployments().filter(pk__in=running),
    }
    return render(request, "registry/model.html", context)


@require_safe
def profile(request: HttpRequest, slug: str) -> HttpResponse:
    found = get_object_or_404(Organisation, slug=slug)
    return render(request, "registry/profile.html", {"organisation": found})
