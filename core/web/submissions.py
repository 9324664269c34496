"""Makes every form safe to send twice.

`{% csrf_token %}` gives each form a token of its own. The first event that a request logs also
inserts a `Submission`, in the same transaction, under a hash of that token and of all that was
sent. So a copy cannot commit, however close behind it comes, and a form that failed leaves nothing.
A post without a token, as from a script, is taken each time.
"""

import hashlib
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.cache.backends.locmem import LocMemCache
from django.db import DatabaseError, IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from core import keys
from core.actors import SYSTEM
from core.log import events
from core.models import Entry, Event, Submission
from core.web.stale import SHOWN

TOKEN = "_page"
AGAIN = "_again"
KEPT = timedelta(days=30)
SAME_WORDS_WITHIN = timedelta(days=1)
MAX_WAIT = timedelta(seconds=20)
_NOT_CONTENT = {"csrfmiddlewaretoken", TOKEN, AGAIN, SHOWN}
_IN_PASSING = {"touch"}  # aspects that any action may change, which undoes nothing

# A browser shows only the answer to the last click. Where that is a secret, which must not be
# stored, the second click gets the first one's answer from this process's memory.
_answers = LocMemCache(__name__, {"TIMEOUT": 10})
_current: ContextVar["_Sending | None"] = ContextVar("sending", default=None)


class _AlreadySent(Exception):
    """Raised to roll back the transaction of a form that was already sent."""


class _Sending:
    """One request, which may turn out to be a form."""

    def __init__(self, request: HttpRequest) -> None:
        self.request, self.attempt = request, secrets.token_hex(16)
        self.key = self.content = ""
        self.adds_words = False

    def begin(self) -> HttpResponse | None:
        request = self.request
        if request.method != "POST" or not (token := request.POST.get(TOKEN)):
            return None
        sent, browser = _fingerprint(request), request.META.get("CSRF_COOKIE")
        self.key = keys.fingerprint("submission", f"page {token} {sent}")
        self.content = keys.fingerprint("submission", f"browser {browser} {sent}")
        with suppress(DatabaseError):  # the view reports an outage, with what was typed
            if first := self._first():
                return self._answer_copy(first)
            if AGAIN not in request.POST and (earlier := self._same_words()):
                return _ask(request, earlier)
        return None

    def claim(self, event: Event | None = None) -> None:
        if not self.key:
            return
        own, event_id = {"key": self.key, "attempt": self.attempt}, event.pk if event else None
        if Submission.objects.filter(**own).update(event_id=event_id):
            return
        content = self.content if self.adds_words else ""
        try:
            with transaction.atomic():
                Submission.objects.create(**own, content=content, event_id=event_id)
        except IntegrityError:
            raise _AlreadySent from None

    def finish(self, response: HttpResponse) -> HttpResponse:
        own = Submission.objects.filter(key=self.key, attempt=self.attempt)
        if (claimed := own.first()) is None:
            # A copy can also fail sooner, on finding done what it came to do.
            return self._answer_copy(first) if (first := self._first()) else response
        # A query can hold what someone searched for.
        location = urlsplit(response.get("Location", ""))._replace(query="").geturl()
        if not location and not claimed.event_id:
            own.delete()
            return response
        if not location:
            _answers.set(self.key + self.content, response)
        own.update(is_answered=True, location=location)
        return response

    def _first(self) -> Submission | None:
        """The request of which this is a copy, once that has been answered."""
        while first := Submission.objects.filter(key=self.key).first():
            if first.is_answered or timezone.now() > first.sent_at + MAX_WAIT:
                break
            time.sleep(0.05)
        return first

    def _same_words(self) -> Submission | None:
        """Find a recent submission with the same content.

        Back may load a page afresh, with a new token, and have the browser fill it in again.
        """
        recent = Submission.objects.filter(sent_at__gt=timezone.now() - SAME_WORDS_WITHIN)
        earlier = recent.filter(content=self.content).order_by("sent_at").last()
        return earlier if earlier and not _is_overtaken(earlier) else None

    def _answer_copy(self, first: Submission) -> HttpResponse:
        request = self.request
        self.key = ""
        list(messages.get_messages(request))  # drops what the view said of the copy
        if not first.location:
            return _answers.get(first.key + self.content) or _ask(request, first)
        messages.info(request, _("That was already sent, so it was not done a second time."))
        return redirect(urlsplit(first.location)._replace(query=request.GET.urlencode()).geturl())


class SendOnce:
    """Middleware. It covers each view that the check against forgery covers."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        sending = _Sending(request)
        token = _current.set(sending)
        try:
            with events.watching(sending.claim):
                response = self.get_response(request)
        finally:
            _current.reset(token)
        if sending.key:
            with suppress(DatabaseError):  # what is done must still be answered
                return sending.finish(response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        # Passwords and codes are allauth's, and must never be handed back in a page.
        if getattr(view, "csrf_exempt", False) or view.__module__.startswith("allauth."):
            return None
        return begin()

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _ask(request, None) if isinstance(error, _AlreadySent) else None


def begin() -> HttpResponse | None:
    """The answer, if this form was sent before. For a view that checks against forgery itself."""
    sending = _current.get()
    return sending.begin() if sending else None


def claim() -> None:
    """Stop a copy here. Call it before work that no event's transaction would undo."""
    if sending := _current.get():
        sending.claim()


def note_words() -> None:
    """Say that this form adds what someone wrote, which is seldom meant twice from any page."""
    if sending := _current.get():
        sending.adds_words = True


def forget_expired() -> None:
    Submission.objects.filter(sent_at__lt=timezone.now() - KEPT).delete()


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    posted = sorted(request.POST.lists())
    return [(name, v) for name, values in posted if name not in _NOT_CONTENT for v in values]


def _fingerprint(request: HttpRequest) -> str:
    files = []
    for name, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append((name, digest.hexdigest()))
    sent = [request.get_full_path(), _typed(request), files]
    return keys.fingerprint("submission", json.dumps(sent))


def _is_overtaken(earlier: Submission) -> bool:
    """Whether someone has since changed what it recorded, as by reopening what it dismissed."""
    since = Entry.objects.filter(event__gt=earlier.event_id or 0)
    by_people = since.exclude(event__actor=SYSTEM.label)
    for entry in Entry.objects.filter(event=earlier.event_id).exclude(digests={})[:20]:
        later = by_people.filter(model=entry.model, record_id=entry.record_id)
        for digests in later.values_list("digests", flat=True):
            if digests is None or digests.keys() & (entry.digests or {}).keys() - _IN_PASSING:
                return True
    return False


def _ask(request: HttpRequest, earlier: Submission | None) -> HttpResponse:
    context = {"earlier": earlier, "typed": _typed(request), "shown": request.POST.get(SHOWN)}
    return render(request, "core/web/sent_already.html", context)
