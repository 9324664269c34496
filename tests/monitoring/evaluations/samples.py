"""Fictional files, and people to upload them."""

from io import BytesIO

from audit.services import grant_access
from core import clock
from core.accounts.selectors import actor_for
from core.actors import COMMAND
from harmtrace.demo.topics import evaluations as demo
from tests import build

CARD = demo.CARD.read_bytes()


def upload(text, name="file.csv"):
    file = BytesIO(text.encode() if isinstance(text, str) else text)
    file.name = name
    return file


def table(groups):
    """From each group's hits and cases."""
    rows = [f"{name},{int(n < hits)}" for name, (hits, size) in groups.items() for n in range(size)]
    return upload("\n".join(["group,outcome", *rows]))


def auditor(deployment):
    user = build.person("auditor").user
    grant_access(actor=COMMAND, auditor=user, deployment=deployment, until=clock.today())
    return actor_for(user)
