"""Logging what an auditor opens or exports, on every route of the site, and reading that back."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import urlencode

from audit.grants import selectors
from audit.grants.events import AUDIT_EXPORTED, AUDIT_OPENED
from audit.models import Grant
from core.log import events
from core.models import Entry, Event, User
from core.web.middleware import Request
from supplychain.models import Deployment

# An auditor may also be a reporter, and the log must not tie their name to that report.
_PERSONAL = ("/accounts/", "/receipt/", "/report/", "/api/v1/receipt/", "/language/")
_NUMBERS = ("page", "page_size", "incident", "pattern", "report", "model", "grant", "words")


def watch(request: Request, response: HttpResponse) -> None:
    """Log what an auditor's request opened or exported.

    Runs before the response leaves, so what cannot be logged is not shown.
    """
    viewer, match = request.viewer, request.resolver_match
    # A form that is handed back with a refusal shows its subject too.
    is_page = response.get("Content-Type", "").startswith("text/html")
    is_shown = response.status_code in ((200, 400, 409) if is_page else (200,))
    if not (viewer.user and match and is_shown):
        return
    is_secret = "token" in match.kwargs or request.path.startswith(_PERSONAL)
    if is_secret or not (grants := _grants(viewer.user, bool(viewer.granted))):
        return
    is_file = response.streaming or "attachment" in response.get("Content-Disposition", "")
    with transaction.atomic():
        data = {"route": match.view_name, **_address(request)}
        events.record(viewer, AUDIT_EXPORTED if is_file else AUDIT_OPENED, about=grants, data=data)


def _grants(user: User, had_access: bool) -> list[Grant]:
    """Find the grants under which to log an auditor's request.

    Rights date from the start of the request, and the grant may have ended while it ran.
    """
    return list(selectors.current(user) or (user.grants.all()[:1] if had_access else ()))


def _address(request: Request) -> dict[str, Any]:
    """Describe a request's address for the log.

    Without what was typed: a search can hold a reporter's words, and the log cannot forget.
    """
    given = {name: value for name, value in request.GET.dict().items() if value}
    kept = {
        name: value
        for name, value in given.items()
        if name in _NUMBERS and value.isdecimal() and len(value) < 10
    }
    slug = given.get("deployment", "").replace("\0", "")
    if slug and Deployment.objects.filter(slug=slug).exists():
        kept["deployment"] = slug
    path = f"{request.path}?{urlencode(kept)}" if kept else request.path
    return {"path": path[:300], "filtered": len(kept) < len(given)}


def of(grant: Grant) -> QuerySet[Event]:
    """List what an auditor opened or exported under a grant, newest first. For its parties only."""
    entries = Entry.objects.filter(model="audit.grant", record_id=grant.pk)
    found = Event.objects.filter(
        pk__in=entries.values("event"), kind__in=(AUDIT_OPENED, AUDIT_EXPORTED)
    )
    return found.order_by("-pk")
