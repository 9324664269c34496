"""Small pieces that views share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from core.db.counting import count

BOOLEANS = {"true": True, "false": False, "True": True, "False": False, "1": True, "0": False}
MAX_ID = 2**63 - 1


def paginate(
    request: HttpRequest, items: QuerySet[Any] | Sequence[Any], size: int, *, limit: int = 0
) -> Page[Any]:
    """Return the requested page of the items.

    With `limit`, counting stops there, or one page past the one that is asked for.
    """
    paginator, number = Paginator(items, size), request.GET.get("page", "")
    if limit:
        reached = min(max(ids_in([number]), default=0), 10**9) + 1
        paginator.count = count(items, max(limit, reached * size))
    return paginator.get_page(number)


def is_set(query: Mapping[str, Any], name: str) -> bool:
    """Whether a yes-or-no parameter says yes."""
    return BOOLEANS.get(query.get(name, ""), False)


def ids_in(values: Sequence[str]) -> list[int]:
    """The record ids among submitted values."""
    digits = (value.strip().lstrip("#") for value in values)
    numbers = (int(text) for text in digits if text.isdecimal() and len(text) < 20)
    return list(dict.fromkeys(number for number in numbers if number <= MAX_ID))


def site(request: HttpRequest) -> dict[str, Any]:
    """The context of every template."""
    return {"site_name": settings.SITE_NAME, "is_demo": settings.IS_DEMO}


def download(lines: Iterable[str], name: str, media_type: str = "text/csv") -> HttpResponseBase:
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(
        lines, content_type=f"{media_type}; charset=utf-8", headers=disposition
    )
