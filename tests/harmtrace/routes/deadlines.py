from core.actors import COMMAND
from monitoring.deadlines import services
from tests import build
from tests.harmtrace.routes import CALLERS, EVERYONE, INSIDE, OPERATOR, SIGNED_IN, TEAM, route

MARK, TOLD, CLOCK = "@serious.pk", "@serious_told.pk", "@legal_clock.pk"
READERS, PROVIDER = INSIDE | {"key"}, {"provider"}
SECRETS = {"Filingwords": READERS}
PAGES = {
    "operator@example.org": [
        "/clocks/",
        "/clocks/ >> .items a.title",
        "/clocks/2/report/",
        "/clocks/2/restate/",
        "/clocks/2/file/",
        "/clocks/rules/sb53/edit/",
    ],
    None: ["/clocks/rules/"],
}


def furnish(world):
    facts = ["eu", "health", "systemic_risk", "signatory"]
    # An incident of its own, since an open clock holds back the erasure of its reports.
    incident = build.incident(build.report(world.deployment))
    world.serious = services.mark_serious(actor=COMMAND, incident=incident, facts=facts)
    world.serious_told = services.tell_provider(
        actor=COMMAND, mark=world.serious, provider=build.organisation("basis")
    )
    filed, world.legal_clock = world.serious.clocks.all()
    services.record_filing(actor=COMMAND, item=filed, reference="Filingwords")
    services.correct_filing(actor=COMMAND, item=filed, reference="B", reason="Filingwords")
    world.serious_incident, world.filed_clock = incident, filed


TABLE = [
    route("deadlines", get=SIGNED_IN),
    route("deadline_rules", get=EVERYONE),
    route("new_deadline_rule", get=OPERATOR, post=OPERATOR),
    route("edit_deadline_rule", "sb53", get=OPERATOR, post=OPERATOR),
    route("mark_serious", "@serious_incident.pk", private=True, get=TEAM, post=TEAM),
    route("serious", MARK, private=True, get=INSIDE),
    route("serious", TOLD, get=INSIDE | PROVIDER),
    route("serious_report", MARK, query="?words=true", private=True, get=INSIDE),
    route("serious_report", TOLD, query="?words=true", get=INSIDE | PROVIDER),
    *(
        route("serious_action", MARK, action, private=True, get=TEAM, post=TEAM)
        for action in ("restate", "tell", "file", "resolve", "withdraw")
    ),
    route("serious_action", TOLD, "withdraw", body={"reason": "No."}, post=OPERATOR | PROVIDER),
    route("serious_action", TOLD, "tell", get=OPERATOR),
    *(
        route("filing_action", "@filed_clock.pk", action, private=True, get=TEAM, post=TEAM)
        for action in ("correct", "withdraw")
    ),
    route("api:clock-rules", get=EVERYONE),
    route("api:serious-list", get=CALLERS),
    route(
        "api:serious-list", body={"incident": "@serious_incident.pk", "facts": ["death"]}, post=TEAM
    ),
    route("api:serious-detail", MARK, private=True, get=READERS),
    route("api:serious-report", MARK, query="?words=true", private=True, get=READERS),
    *(
        route(
            f"api:serious-{action}",
            MARK,
            body={"reason": "So.", "provider": "basis", "resolved_at": None},
            private=True,
            post=TEAM,
        )
        for action in ("restate", "tell", "resolve", "withdraw")
    ),
    route("api:clocks-list", get=CALLERS),
    route("api:clocks-detail", CLOCK, private=True, get=READERS),
    route("api:clocks-file", CLOCK, private=True, post=TEAM),
    *(
        route(name, "@filed_clock.pk", body={"reason": "So."}, private=True, post=TEAM)
        for name in ("api:clocks-correct", "api:clocks-withdraw")
    ),
]
