"""The registry's public pages."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from core.rights import Right
from core.web.middleware import Request
from core.web.pages import ids_in, paginate
from supplychain.lineage import graph, running, selectors
from supplychain.models import Lineage, Link, LinkNote, Sector
from supplychain.registry import selectors as registry_selectors

SHOWN = 20  # of a list that has a page of its own


def _listing(request: Request, name: str, found: QuerySet[Any], **more: Any) -> HttpResponse:
    context = {"query": _query(request), "page": paginate(request, found, 30), **more}
    return render(request, f"supplychain/registry/{name}.html", context)


def _query(request: Request, name: str = "q") -> str:
    return request.GET.get(name, "").replace("\0", "")


@require_safe
def registry(request: Request) -> HttpResponse:
    found = registry_selectors.deployments_matching(_query(request))
    if sector := _query(request, "sector"):
        found = found.filter(sector=sector)
    if deployer := registry_selectors.organisation_at(_query(request, "deployer")):
        found = found.filter(deployer=deployer)
    on_model = selectors.ai_models().filter(pk__in=ids_in([_query(request, "model")])).first()
    if on_model:
        found = found.filter(pk__in=graph.releases_on([on_model.pk]).values("deployment"))
    more = {"sectors": Sector.choices, "sector": sector, "deployer": deployer, "model": on_model}
    return _listing(request, "index", found, **more)


@require_safe
def ai_models(request: Request) -> HttpResponse:
    return _listing(request, "models", registry_selectors.models_matching(_query(request)))


@require_safe
def organisations(request: Request) -> HttpResponse:
    return _listing(
        request, "organisations", registry_selectors.organisations_matching(_query(request))
    )


@require_safe
def profile(request: Request, slug: str) -> HttpResponse:
    if (found := registry_selectors.organisation_at(slug)) is None:
        raise Http404
    if found.slug != slug:
        return redirect(found, permanent=True)
    providing = registry_selectors.providing_uses().filter(release__deployment__deployer=found)
    hosted = registry_selectors.deployments().filter(
        pk__in=found.hosted.values("release__deployment")
    )
    context = {
        "organisation": found,
        "deployments": paginate(
            request, registry_selectors.deployments().filter(deployer=found), SHOWN
        ),
        "ai_models": found.ai_models.filter(withdrawn_at=None)[: SHOWN + 1],
        "hosted": hosted.exclude(deployer=found)[:SHOWN],
        "providing": providing.select_related("release__deployment", "ai_model").last(),
        "disputed": selectors.link_keys(found, Link.Standing.DISPUTED).count(),
        "may_edit": request.viewer.may(Right.RELEASE, found.pk),
    }
    return render(request, "supplychain/registry/profile.html", context)


@require_safe
def deployment(request: Request, slug: str) -> HttpResponse:
    found = get_object_or_404(registry_selectors.deployments(), slug=slug)
    page = paginate(request, registry_selectors.releases().filter(deployment=found).reverse(), 10)
    live = running.live_now(found, list(found.releases.all()))
    traced = live or found.releases.last()
    used = traced.current_models if traced else []
    context = {
        "deployment": found,
        "page": page,
        "live": live,
        "withdrawn": registry_selectors.releases(with_withdrawn=True)
        .filter(deployment=found, withdrawn_at__isnull=False)
        .reverse()[:SHOWN],
        "traced": traced,
        "lineage": _with_asserters(graph.ancestry(model.pk for model in used)),
        "site_url": settings.SITE_URL,
        "may_edit": request.viewer.may(Right.RELEASE, found.deployer_id),
    }
    return render(request, "supplychain/registry/deployment.html", context)


def _with_asserters(lineage: list[Lineage]) -> list[Lineage]:
    prefetch_related_objects(lineage[:100], "asserted_by")
    return lineage[:100]


@require_safe
def release(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(registry_selectors.releases(with_withdrawn=True), pk=pk)
    context = {
        "release": found,
        "lineage": _with_asserters(graph.ancestry(item.pk for item in found.ai_models.all())),
        "amendments": found.amendments.select_related("organisation").reverse(),
        "datings": selectors.datings(found),
        "page": paginate(request, selectors.notes(release=found).reverse(), SHOWN),
        "may_edit": request.viewer.may(Right.RELEASE, found.deployment.deployer_id),
    }
    return render(request, "supplychain/registry/release.html", context)


@require_safe
def model(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(selectors.ai_models(), pk=pk)
    context = {
        "model": found,
        "ancestry": _with_asserters(graph.ancestry([pk])),
        "descent": _with_asserters(graph.descent([pk])),
        "runs": running.runs_of(found)[: SHOWN + 1],
        "amendments": found.amendments.select_related("organisation").reverse(),
        "removals": selectors.notes(child=found, kind=LinkNote.Kind.REMOVED).reverse()[:SHOWN],
        "may_edit": request.viewer.may(Right.RELEASE, found.provider_id),
    }
    return render(request, "supplychain/registry/model.html", context)


@require_safe
def link_list(request: Request) -> HttpResponse:
    organisation = registry_selectors.organisation_at(_query(request, "organisation"))
    standing = _query(request, "standing")
    page = paginate(request, selectors.link_keys(organisation, standing), 30)
    context = {
        "page": page,
        "links": selectors.links_of(page),
        "organisation": organisation,
        "standing": standing,
        "standings": Link.Standing.choices,
    }
    return render(request, "supplychain/registry/links.html", context)


@require_safe
def link(request: Request, kind: str, pk: int) -> HttpResponse:
    found, viewer = selectors.links(kind).filter(pk=pk).first(), request.viewer
    if found is None:
        if subject := selectors.subject_of_removed(kind, pk):
            return redirect(subject)
        raise Http404
    side = selectors.speaks_for(viewer, *found.sides)
    context = {
        "link": found,
        "page": paginate(request, selectors.notes(**found.ends).reverse(), SHOWN),
        "may_speak": side or viewer.is_operator,
        "said": selectors.stances(found).get(side.pk if side else None),
        "may_edit": viewer.may(Right.RELEASE, found.sides[0].pk),
    }
    return render(request, "supplychain/registry/link.html", context)
