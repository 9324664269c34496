"""The upload page: send a file, check how it is read, and watch it go in."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from core.imports import selectors, services
from core.imports.forms import ReadingForm, SendForm
from core.imports.importers import Importer, importers
from core.models.imports import Upload
from core.web import submissions
from core.web.middleware import Request
from core.web.pages import download, paginate

get_or_post = require_http_methods(["GET", "HEAD", "POST"])


@login_required
@require_safe
def index(request: Request) -> HttpResponse:
    page = paginate(request, selectors.uploads(request.viewer), 20)
    context = {
        "importers": selectors.importers_for(request.viewer).values(),
        "page": page,
        "uploads": [(upload, importers[upload.importer]) for upload in page],
    }
    return render(request, "core/imports/index.html", context)


@csrf_exempt  # checked below: the check reads the body, and the limit on it must be raised first
@login_required
@get_or_post
def send(request: Request, name: str) -> HttpResponse:
    importer = selectors.importers_for(request.viewer).get(name)
    if importer is None:
        raise Http404
    request.takes_import = True  # type: ignore[attr-defined]
    return _send(request, importer)


@csrf_protect
def _send(request: Request, importer: Importer) -> HttpResponse:
    if answer := submissions.begin():
        return answer
    if request.method == "POST":
        form = SendForm(request.viewer, importer, request.POST, request.FILES)
        if form.is_valid():
            with form.refusals():
                submissions.claim()  # the file is written before its event
                given = {"target": "", **form.cleaned_data}
                return redirect(services.receive(actor=request.viewer, importer=importer, **given))
    else:
        form = SendForm(request.viewer, importer, initial=request.GET.dict())
    context = {"form": form, "importer": importer}
    return render(request, "core/imports/send.html", context, status=form.status)


@login_required
@get_or_post
def detail(request: Request, pk: int) -> HttpResponse:
    upload = get_object_or_404(selectors.uploads(request.viewer), pk=pk)
    importer = importers[upload.importer]
    target = importer.targets(request.viewer)[upload.target] if upload.target else ""
    context = {"upload": upload, "importer": importer, "target": target}
    if upload.state != Upload.State.DRAFT:
        if request.method == "POST":
            return redirect(upload)
        return render(request, "core/imports/progress.html", context)
    form = ReadingForm(upload, request.POST, is_final="start" in request.POST)
    if form.is_bound and form.preview and request.POST.get("seen", "") != form.preview.sheet:
        form = ReadingForm(upload, request.POST, is_final=False)  # a sheet not yet previewed
    if form.is_valid() and not form.fault:
        with form.refusals():
            services.start(actor=request.viewer, upload=upload, options=form.options())
            return redirect(upload)
    return render(
        request, "core/imports/preview.html", context | {"form": form}, status=form.status
    )


@login_required
@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    upload = get_object_or_404(selectors.uploads(request.viewer), pk=pk)
    services.discard(actor=request.viewer, upload=upload)
    return redirect("imports")


@login_required
@require_safe
def rejected(request: Request, pk: int) -> HttpResponseBase:
    return rejected_file(get_object_or_404(selectors.uploads(request.viewer), pk=pk))


def rejected_file(upload: Upload) -> HttpResponseBase:
    if not upload.has_rejects:
        raise Http404
    return download(selectors.rejected_lines(upload), f"rejected-{upload.pk}.csv")
