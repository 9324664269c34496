"""The receipts of this browser visit. They live in an encrypted cookie, never on the server."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from core import keys
from incidents.models import Report
from incidents.selectors import access

COOKIE = "receipts"
MOST = 10
LIFETIME = 12 * 3600  # some browsers never end a visit


def _receipts(request: HttpRequest) -> list[str]:
    return (keys.decrypt(COOKIE, request.COOKIES.get(COOKIE, ""), max_age=LIFETIME) or "").split()


def held(request: HttpRequest) -> dict[Report, str]:
    """The reports of this visit, newest first, each with its receipt."""
    return {report: code for code in _receipts(request) if (report := access.report_of(code))}


def remember(request: HttpRequest, response: HttpResponse, receipt: str) -> HttpResponse:
    codes = list(dict.fromkeys([receipt, *_receipts(request)]))[:MOST]
    response.set_cookie(
        COOKIE,
        keys.encrypt(COOKIE, " ".join(codes)),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    return response


def forget(response: HttpResponse) -> HttpResponse:
    response.delete_cookie(COOKIE)
    response["Clear-Site-Data"] = '"storage"'  # any draft goes too
    return response
