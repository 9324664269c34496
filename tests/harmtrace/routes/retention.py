from core.actors import COMMAND, reporter
from incidents.models.retention import ErasedWords, QuoteFlag
from incidents.publishing import services as publishing
from incidents.reporters import services as reporters
from incidents.retention import copies, services
from tests import build
from tests.harmtrace.routes import OPERATOR, REPORT, REPORTER, SIGNED_IN, route

SECRETS = {"Holdwords": OPERATOR}
PAGES = {
    "operator@example.org": [
        "/keeping/",
        "/keeping/flags/",
        "/keeping/holds/",
        "/keeping/holds/new/",
        "/keeping/reports/1/erase/",
    ]
}


def furnish(world):
    held = build.report(world.deployment)
    world.hold = services.place_hold(actor=COMMAND, report=held, reason="Holdwords")
    gone = build.report(world.deployment, "It read my whole diary aloud to the rest of the house.")
    publishing.publish(
        actor=COMMAND, incident=build.incident(gone), title="Read aloud", summary=gone.text
    )
    reporters.erase_report(actor=reporter(gone.pk))
    copies.search(ErasedWords.objects.latest("pk").pk)
    world.flag = QuoteFlag.objects.get()


TABLE = [
    route("keeping", get=SIGNED_IN),
    route("erasure_list", get=OPERATOR),
    route("holds", get=OPERATOR),
    route("hold_deployment", get=OPERATOR, post=OPERATOR),
    route("lift_hold", "@hold.pk", private=True, get=OPERATOR, post=OPERATOR),
    *(
        route("keeping_action", REPORT, action, body=body, get=OPERATOR, post=OPERATOR)
        for action, body in (
            ("hold", {"scope": "report", "reason": "So."}),
            ("erase", {"cause": "mistake"}),
        )
    ),
    route("flags", get=SIGNED_IN),
    *(
        route("flag_action", "@flag.pk", action, private=True, get=OPERATOR, post=OPERATOR)
        for action in ("blank", "keep")
    ),
    route("api:receipt-keeping", get=REPORTER),
]
