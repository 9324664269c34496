"""The receipts of this browser visit. They live in an encrypted cookie, never on the server."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from core import clock, keys
from incidents.models import Report
from incidents.reports import access

COOKIE = "receipts"
MAX_KEPT = 10
LIFETIME = 12 * 3600  # some browsers never end a visit
# When this device last forgot, and a mark for each report that it forgot. A browser's history keeps
# the forms that were sent, and Back sends them again: by this the server knows not to answer them.
FORGOTTEN = "forgotten"
FORGOTTEN_LIFETIME = 30 * 86400


def _receipts(request: HttpRequest, max_age: int | None = LIFETIME) -> list[str]:
    return (keys.decrypt(COOKIE, request.COOKIES.get(COOKIE, ""), max_age=max_age) or "").split()


def held(request: HttpRequest) -> dict[Report, str]:
    """The reports of this visit, newest first, each with its receipt."""
    return {report: code for code in _receipts(request) if (report := access.report_of(code))}


def remember(
    request: HttpRequest, response: HttpResponse, report: Report, receipt: str
) -> HttpResponse:
    codes = list(dict.fromkeys([receipt, *_receipts(request)]))[:MAX_KEPT]
    response.set_cookie(
        COOKIE,
        keys.encrypt(COOKIE, " ".join(codes)),
        httponly=True,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
    moment, marks = _forgotten(request)
    if _mark(report.pk) in marks:
        _set_forgotten(response, moment, [mark for mark in marks if mark != _mark(report.pk)])
    return response


def forget(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Drop every receipt and any draft, and close the browser's history of them."""
    reports = map(access.report_of, _receipts(request, max_age=None))
    response.delete_cookie(COOKIE)
    response["Clear-Site-Data"] = '"storage"'
    return close_history(request, response, [report.pk for report in reports if report])


def close_history(request: HttpRequest, response: HttpResponse, ids: list[int]) -> HttpResponse:
    """See that Back shows nothing of these reports, nor of any report form begun before now."""
    marks = [*map(_mark, ids), *_forgotten(request)[1]]
    _set_forgotten(response, int(clock.now().timestamp() * 1e6), marks[: 2 * MAX_KEPT])
    return response


def forgot_at(request: HttpRequest) -> float:
    """When this device last forgot, as a timestamp, or 0."""
    return _forgotten(request)[0] / 1e6


def has_forgotten(request: HttpRequest, report_id: int) -> bool:
    return _mark(report_id) in _forgotten(request)[1]


def _mark(report_id: int) -> str:
    return keys.fingerprint(FORGOTTEN, str(report_id))[:8]


def _forgotten(request: HttpRequest) -> tuple[int, list[str]]:
    moment, *marks = request.COOKIES.get(FORGOTTEN, "").split(".")
    return int(moment[:20]) if moment.isdecimal() else 0, marks


def _set_forgotten(response: HttpResponse, moment: int, marks: list[str]) -> None:
    response.set_cookie(  # `private.js` reads it too
        FORGOTTEN,
        ".".join([str(moment), *marks]),
        max_age=FORGOTTEN_LIFETIME,
        samesite="Lax",
        secure=settings.SESSION_COOKIE_SECURE,
    )
