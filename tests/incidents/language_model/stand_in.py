"""A scripted model that sorts by a word which the encoder takes for a side remark."""

from core.actors import COMMAND
from core.files.tables import Row
from core.jobs import runner
from incidents.intake import imports
from incidents.models import Report
from tests import build
from tests.chat_server import from_the_key, matches, reads

BILLED = "I was charged twice for my subscription this month"
CRASH = "The app crashes every time that I open it"
FORGETS = "It keeps forgetting my name."
TITLES = {"Monday": "Fails on Mondays", "Friday": "Fails on Fridays", "Sunday": "Fails on Sundays"}


def title_of(line):
    return next((title for day, title in TITLES.items() if day in line), line)


def know(text):
    if text == FORGETS:
        return "Forgets a name", "forgets", None
    if title_of(text) == text:
        return from_the_key(text)
    return f"{title_of(text)} somehow", "slow", "child" if "teapot" in text else None


def answer(data):
    return matches(data, title_of) if "incidents" in data else reads(data, know)


def imported(deployment, *texts, summary=""):
    """Import reports, and let the encoder group them."""
    rows = [
        Row(at, {"id": "", "text": text, "summary": summary, "version": ""}, {})
        for at, text in enumerate(texts)
    ]
    imports.import_reports(actor=COMMAND, deployment=deployment, rows=rows, on_rejected=print)
    build.settle(deployment)
    return [Report.objects.get(deployment=deployment, text=text) for text in texts]


def work():
    runner.drain(["summaries"])
    build.group()


def homes(*reports):
    return [build.fresh(report).incident for report in reports]
