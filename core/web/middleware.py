"""What happens around every request: safe headers, who is asking, and refusals."""

import re
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.middleware.common import CommonMiddleware
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from core.accounts.selectors import actor_for
from core.actors import PUBLIC, Actor
from core.errors import Refused, TooLarge, Unavailable
from core.models import User
from core.web.outages import refusal_for

# The hash is that of the empty string: Plotly adds its rules to an empty <style> element.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
TAKES_IMPORTS = ("/api/", "/imports/new/")


class Request(HttpRequest):
    viewer: Actor


Next = Callable[[Request], HttpResponse]


def headers(get_response: Next) -> Next:
    def middleware(request: Request) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        if not request.path.startswith(settings.STATIC_URL):
            add_never_cache_headers(response)  # a report must not outlive a visit on a shared phone
        return response

    return middleware


class Slashes(CommonMiddleware):
    """Adds a missing last slash by a 308, since after a 301 a POST would come back as a GET."""

    class response_redirect_class(HttpResponsePermanentRedirect):
        status_code = 308

    def process_request(self, request: HttpRequest) -> HttpResponsePermanentRedirect | None:
        """Skip the check of the host name for health probes, which call a process by any name."""
        return (
            None
            if re.match(settings.PROBES, request.path[1:])
            else super().process_request(request)
        )


def max_request_bytes(path: str) -> int:
    """The largest body that is read: well past the limits on files, so a form keeps its text."""
    usual = 4 * settings.MAX_FILES * settings.MAX_FILE_BYTES
    return int(usual + settings.MAX_IMPORT_BYTES if path.startswith(TAKES_IMPORTS) else usual)


class Refusals(MiddlewareMixin):
    """Shows a refusal that no form caught, and refuses a request too large to hand back."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = request.headers.get("Content-Length", "")
        is_capped = not request.path.startswith(TAKES_IMPORTS)  # those name their own limits
        if is_capped and length.isdecimal() and int(length) > max_request_bytes(request.path):
            return self.process_exception(request, too_large())
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RequestDataTooBig | TooManyFilesSent):
            error = too_large()
        refusal = refusal_for(error)
        return _refuse(request, refusal) if refusal else None


def _refuse(request: HttpRequest, refusal: Refused) -> HttpResponse:
    response: HttpResponse
    if request.path.startswith("/api/"):
        response = JsonResponse({"detail": str(refusal)}, status=refusal.status)
    elif isinstance(refusal, Unavailable):
        context = {"reason": str(refusal), "typed": _typed(request)}
        response = render(request, "core/web/unavailable.html", context, status=refusal.status)
    else:
        response = render(
            request, "core/web/refused.html", {"reason": str(refusal)}, status=refusal.status
        )
    if refusal.retry_after:
        response["Retry-After"] = refusal.retry_after
    return response


def _typed(request: HttpRequest) -> list[tuple[str, str]]:
    """What was posted, to be sent again. It gets no new CSRF token, so a forgery stays one."""
    if request.path.startswith("/accounts/"):  # passwords and codes
        return []
    return [(name, value) for name, values in request.POST.lists() for value in values]


def too_large() -> TooLarge:
    message = _(
        "That is too much to send. The limits are %(text)s characters of text, and "
        "%(files)d files of %(size)g MB each."
    )
    size = settings.MAX_FILE_BYTES / 2**20
    return TooLarge(
        message % {"text": f"{settings.MAX_TEXT:,}", "files": settings.MAX_FILES, "size": size}
    )


def viewer(get_response: Next) -> Next:
    def middleware(request: Request) -> HttpResponse:
        try:
            user = request.user
            request.viewer = actor_for(user) if isinstance(user, User) else PUBLIC
            return get_response(request)
        except DatabaseError as error:
            return refuse_outage(request, error)

    return middleware


def refuse_outage(request: Request, error: DatabaseError) -> HttpResponse:
    """Answer a middleware's database error, since `Refusals` sees only what a view raises."""
    if (refusal := refusal_for(error)) is None:
        raise error
    request.user, request.viewer = AnonymousUser(), PUBLIC
    return _refuse(request, refusal)
