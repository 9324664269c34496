"""What happens around every request: safe headers, who is asking, and refusals."""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.middleware.common import CommonMiddleware
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from core.accounts.selectors import actor_for
from core.actors import PUBLIC, Actor
from core.errors import Refused, TooLarge
from core.models import User

# The hash is that of the empty string: Plotly adds its rules to an empty <style> element.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


class Request(HttpRequest):
    viewer: Actor


Next = Callable[[Request], HttpResponse]

watchers: list[Callable[[Request, HttpResponse], None]] = []
"""Higher apps add here what must see each response, of a page or the API, before it leaves."""


def headers(get_response: Next) -> Next:
    def middleware(request: Request) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        if not request.path.startswith(settings.STATIC_URL):
            add_never_cache_headers(response)  # a report must not outlive a visit on a shared phone
        return response

    return middleware


class Slashes(CommonMiddleware):
    """After a 301, a POST that lacks its last slash would come back as a GET."""

    class response_redirect_class(HttpResponsePermanentRedirect):
        status_code = 308


class Refusals(MiddlewareMixin):
    """Shows a refusal that no form caught, and refuses a request too large to hand back."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = request.headers.get("Content-Length", "")
        most = 4 * settings.MAX_FILES * settings.MAX_FILE_BYTES
        has_own_limit = request.path.startswith(("/api/", "/imports/new/"))
        if length.isdecimal() and int(length) > most and not has_own_limit:
            return self.process_exception(request, too_large())
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, RequestDataTooBig | TooManyFilesSent):
            error = too_large()
        if not isinstance(error, Refused):
            return None
        return render(request, "refused.html", {"reason": str(error)}, status=error.status)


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
        user = request.user
        request.viewer = actor_for(user) if isinstance(user, User) else PUBLIC
        response = get_response(request)
        for watch in watchers:
            watch(request, response)
        return response

    return middleware
