"""Signals, monitoring and usage."""

from core.actors import COMMAND
from monitoring.signals import fixes, services
from monitoring.signals.voices import ReportHistory
from tests import build
from tests.harmtrace.routes import CALLERS, INCIDENT, INSIDE, SIGNED_IN, TEAM, route
from tests.monitoring.watching import send_usage

SECRETS = {"Reasonwords": INSIDE | {"key"}}
ANSWERS = ("acknowledge", "dismiss")
USAGE = {"deployment": "helper", "days": [{"day": "2024-05-01", "count": 1}]}
TABLE = [
    route("signals", get=SIGNED_IN),
    route("signals", query="?state=dismissed&deployment=helper", get=INSIDE, private=True),
    route("monitoring", get=SIGNED_IN),
    route("deployment_monitoring", "@deployment.slug", get=INSIDE, private=True),
    route("incident_monitoring", INCIDENT, get=INSIDE),
    route("signal", "@dismissed_signal.pk", get=INSIDE, private=True),
    *(
        route("signal_action", "@signal.pk", name, get=TEAM, post=TEAM, private=True)
        for name in ANSWERS
    ),
    route("api:signals-list", get=CALLERS),
    route("api:signals-detail", "@dismissed_signal.pk", get=INSIDE | {"key"}, private=True),
    *(route(f"api:signals-{name}", "@signal.pk", post=TEAM, private=True) for name in ANSWERS),
    route("api:usage-list", get=CALLERS, post=TEAM, body=USAGE),
]
PAGES = {
    "operator@example.org": [
        "/signals/",
        *(
            f"/signals/ >> a.title:has-text('{words}')"
            for words in ("stands out", "Surge", "associated", "reports fell")
        ),
        "/signals/deployments/",
        "/signals/deployments/pocket-nurse/",
        "/signals/deployments/ferry-desk/ >> a[href^='/signals/incidents/']",
    ]
}


def furnish(world):
    """The world has no weeks of history, so the verdict is raised as it stands, twice."""
    hearing = ReportHistory(world.deployment)
    standing = [fixes.assess(build.fresh(world.incident), hearing) for _ in range(2)]
    standing[1].key += ":again"
    world.signal, world.dismissed_signal = services.raise_signals(standing)
    services.answer_signal(
        actor=COMMAND, signal=world.dismissed_signal, state="dismissed", reason="Reasonwords"
    )
    send_usage(world.deployment, {1: 10})
