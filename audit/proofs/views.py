"""The log's page, and its checkpoint and key as plain text."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from core.log import tree

TEXT = "text/plain; charset=utf-8"


def head() -> dict[str, Any]:
    latest = tree.latest_checkpoint()
    return {
        "size": latest.size if latest else 0,
        "checkpoint": latest.note if latest else tree.empty_checkpoint(),
        "verifier_key": tree.verifier_key(),
    }


@require_safe
def log(request: HttpRequest) -> HttpResponse:
    site = request.build_absolute_uri("/").rstrip("/")
    return render(request, "audit/proofs/log.html", head() | {"address": site})


@require_safe
def checkpoint(request: HttpRequest) -> HttpResponse:
    return HttpResponse(head()["checkpoint"], content_type=TEXT)


@require_safe
def key(request: HttpRequest) -> HttpResponse:
    return HttpResponse(f"{tree.verifier_key()}\n", content_type=TEXT)
