"""A report's page, and searching and exporting reports."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from core.errors import Refused
from core.rights import Right
from core.web import actions
from core.web.middleware import Request
from core.web.pages import download, paginate
from incidents.attachments.views import serve_attachment
from incidents.models import Report
from incidents.reports import access, visible
from incidents.reports.exports import reports_csv
from incidents.triage import incident_page, queues, search
from incidents.triage.filters import ReportFilter
from incidents.triage.report_forms import ACTIONS
from supplychain.lineage.graph import Traces

MAX_COUNTED = 1000


def _report(request: Request, pk: int) -> Report:
    return get_object_or_404(access.reports(request.viewer), pk=pk)


def _deployer_id(report: Report) -> int | None:
    return report.deployment.deployer_id if report.deployment else None


@login_required
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    from incidents.grouping import similarity

    viewer, report = request.viewer, _report(request, pk)
    visible_report = visible.read(viewer, report)
    may_triage = viewer.may(Right.TRIAGE, _deployer_id(report)) and not report.erased_at
    links = report.second_links.all() if visible_report.is_inside else []
    context = {
        "report": report,
        "visible_report": visible_report,
        "trace": Traces()[report.model_set_id],
        "call": similarity.call(viewer, report),
        "copies": incident_page.copies(viewer, report),
        "second_incidents": {link.incident.current() for link in links} - {report.incident},
        "contests": queues.contests(viewer).filter(report=report),
        "may_triage": may_triage,
        "reply": ACTIONS["reply"](viewer, report) if may_triage and report.receipt_hash else None,
    }
    return render(request, "incidents/triage/report.html", context)


@login_required
def act(request: Request, pk: int, action: str) -> HttpResponse:
    report = _report(request, pk)
    request.viewer.require(Right.TRIAGE, _deployer_id(report))
    back = report.get_absolute_url()
    return actions.handle(request, ACTIONS, action, request.viewer, report, back, f"Report {pk}")


@login_required
@require_safe
def attachment(request: Request, pk: int, file: int) -> HttpResponseBase:
    return serve_attachment(visible.read(request.viewer, _report(request, pk)), file)


@login_required
@require_safe
def find(request: Request) -> HttpResponse:
    viewer, given = request.viewer, request.GET.copy()
    query, by_meaning = given.get("q", "").strip(), given.get("by") == "meaning"
    if by_meaning:
        given.pop("q", None)
    filters = ReportFilter(given, access.reports(viewer).filter(erased_at=None))
    reports = filters.qs
    ids = reports.order_by("-pk").values_list("pk", flat=True)
    if by_meaning and query:
        try:
            ids = search.by_meaning(viewer, reports, query)
        except Refused as error:
            messages.error(request, str(error))
            ids = []
    page = paginate(request, ids, 25, limit=MAX_COUNTED)
    context = {
        "page": page,
        "visible_reports": visible.read_ids(viewer, list(page)),
        "query": query,
        "by_meaning": by_meaning,
        "filters": filters.form,
        "may_triage": viewer.is_operator or bool(viewer.organisations(Right.TRIAGE)),
        "deployments": access.deployments(viewer)[:200],
    }
    return render(request, "incidents/triage/search.html", context)


@login_required
@require_safe
def export(request: Request) -> HttpResponseBase:
    reports = ReportFilter(request.GET, access.reports(request.viewer)).qs
    return download(reports_csv(request.viewer, reports), "reports.csv")
