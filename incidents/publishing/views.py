"""Published incidents, for anyone."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from core.web.pages import download, paginate
from incidents.fixes import verdicts
from incidents.models import Incident
from incidents.publishing.api import PublishedFilter
from incidents.publishing.exports import published_csv
from incidents.reports import access
from supplychain.lineage import selectors as registry
from supplychain.registry import selectors as registry_selectors


def _filtered(request: HttpRequest) -> QuerySet[Incident]:
    return PublishedFilter(request.GET, access.published()).qs


@require_safe
def published(request: HttpRequest) -> HttpResponse:
    with_any = access.published().values("deployment")
    context = {
        "page": paginate(request, _filtered(request), 20),
        "deployments": registry_selectors.deployments().filter(pk__in=with_any),
        "ai_models": registry.ai_models()[:200],
    }
    return render(request, "incidents/publishing/incidents.html", context)


@require_safe
def export(request: HttpRequest) -> HttpResponseBase:
    return download(published_csv(_filtered(request)), "published-incidents.csv")


@require_safe
def incident(request: HttpRequest, pk: int) -> HttpResponse:
    found = access.published_incident(pk)
    if found is None:
        raise Http404
    if found.pk != pk:
        return redirect("published_incident", found.pk)
    context = {
        "incident": found,
        "verdict": verdicts.verdict(found) if found.fix_id else None,
        "trace": access.published_trace(found),
    }
    return render(request, "incidents/publishing/incident.html", context)
