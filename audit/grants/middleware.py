"""Logs what an auditor opens before the response leaves, so what is not logged is not shown."""

from django.db import Error as DatabaseError
from django.http import HttpResponse

from audit.grants import trail
from core.web.middleware import Next, Request, refuse_outage


def log_access(get_response: Next) -> Next:
    def middleware(request: Request) -> HttpResponse:
        response = get_response(request)
        try:
            trail.watch(request, response)
        except DatabaseError as error:
            return refuse_outage(request, error)
        return response

    return middleware
