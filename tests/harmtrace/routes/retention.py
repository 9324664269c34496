from core.actors import COMMAND
from incidents.retention import services
from tests import build
from tests.harmtrace.routes import OPERATOR, REPORT, REPORTER, SIGNED_IN, route

SECRETS = {"Holdwords": OPERATOR}
PAGES = {
    "operator@example.org": [
        "/keeping/",
        "/keeping/holds/",
        "/keeping/holds/new/",
        "/keeping/reports/1/erase/",
    ]
}


def furnish(world):
    held = build.report(world.deployment)
    world.hold = services.place_hold(actor=COMMAND, report=held, reason="Holdwords")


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
    route("api:receipt-keeping", get=REPORTER),
]
