"""Checking a routing that an earlier release may have got wrong."""

from tests.harmtrace.routes import OPERATOR, REPORT, route

TABLE = [route("report_action", REPORT, "check", post=OPERATOR)]
