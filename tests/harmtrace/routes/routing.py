"""Checking a routing that an earlier release may have got wrong."""

from tests.harmtrace.routes import OPERATOR, REPORT, route

PAGES = {}  # it is a button on the report's page
TABLE = [route("report_action", REPORT, "check", post=OPERATOR)]
