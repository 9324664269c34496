"""The catalogues' public pages."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from core.errors import Refused
from core.files.tables import csv_lines
from core.models import Organisation
from core.web.middleware import Request
from core.web.pages import download, paginate
from incidents.catalogue import selectors
from incidents.catalogue.filters import EntryFilter
from incidents.catalogue.items import TERMS
from incidents.models.catalogue import Catalogue

EXPORTED = (
    "source",
    "source_id",
    "title",
    "description",
    "occurred_on",
    "year",
    "domain",
    "subdomain",
    "suggested_domain",
    "harms",
    "sector",
    "deployer_names",
    "developer_names",
    "systems",
    "link",
    "licence",
    "credit",
)


@require_safe
def index(request: Request) -> HttpResponse:
    asked, notice = EntryFilter(request.GET, selectors.listed()), ""
    try:
        found = asked.results(request)
    except Refused as error:
        found, notice = asked.by_words(), f"{error} These results are by words."
    slug = asked.form.cleaned_data.get("organisation")
    context = {
        "page": paginate(request, found, 20),
        "filters": asked.form,
        "notice": notice,
        "is_by_meaning": isinstance(found, list),
        "organisation": slug and (Organisation.objects.filter(slug=slug).first() or slug),
        "sources": [(source, count, TERMS[source]) for source, count in selectors.counts().items()],
        "waiting": selectors.unembedded().count(),
    }
    return render(request, "incidents/catalogue/index.html", context)


@require_safe
def export(request: Request) -> HttpResponseBase:
    asked = EntryFilter(request.GET, selectors.listed())
    if not asked.is_valid():
        raise Refused(f"These filters are not valid: {', '.join(asked.errors)}.")
    cells = ((getattr(entry, name) for name in EXPORTED) for entry in asked.results(request))
    rows = (["; ".join(cell) if isinstance(cell, list) else cell for cell in row] for row in cells)
    return download(csv_lines(EXPORTED, rows), "catalogue.csv")


@require_safe
def entry(request: Request, source: str, source_id: str) -> HttpResponse:
    true = selectors.true_ids().get(source_id) if source == Catalogue.AIID else None
    if true and selectors.entries().filter(source=source, source_id=true).exists():
        return redirect("catalogue_entry", source, true)
    found = get_object_or_404(selectors.entries(), source=source, source_id=source_id)
    context = {
        "entry": found,
        "terms": TERMS[found.source],
        "matches": selectors.same_event(found)[:20],
        "like": selectors.like_entry(found),
        "parties": [
            ("Deployer", found.deployer_names, found.deployers.all()),
            ("Developer", found.developer_names, found.developers.all()),
        ],
    }
    return render(request, "incidents/catalogue/entry.html", context)
