"""Evaluations, protocols and retests."""

from io import BytesIO

from monitoring.evaluations import services
from monitoring.evaluations.retests.services import record_retest
from supplychain.registry.releases import record_release
from tests.harmtrace.routes import CALLERS, EVERYONE, INCIDENT, INSIDE, TEAM, route
from tests.monitoring.evaluations.samples import CARD, table

AUTHORS = TEAM | {"auditor", "researcher"}
READERS = INSIDE | {"key"}
SECRETS = {"Auditwords": READERS, "Planwords": READERS, "Retestwords": READERS}
AUDIT, PROTOCOL = "@audit.pk", "@protocol.pk"
ENTRY = {"deployment": "helper", "stage": "before", "data": "synthetic"}
ROWS = "group,outcome\na,1\nb,0\n"


def furnish(world):
    own = {"actor": world.people["deployer"]}
    world.protocol = services.log_protocol(
        **own, scope=world.deployment, title="Plan", plan="Planwords", rule=services.make_rule()
    )
    entry = services.Entry("before", title="Auditwords", protocol=world.protocol)
    file = table({"Auditwords": (20, 40), "b": (30, 40)})
    [world.audit] = services.add_audit(**own, subject=world.release, entry=entry, file=file)
    entry = services.Entry("before", is_public=True)
    world.card = services.add_card(**own, subject=world.model, entry=entry, file=BytesIO(CARD))
    later = record_release(**own, deployment=world.deployment, version="retested")
    results = BytesIO(f"case,before,after\n{world.shared.pk},fail,pass".encode())
    world.retest = record_retest(
        **own,
        incident=world.incident,
        before=world.release,
        after=later,
        file=results,
        summary="Retestwords",
    )


def private(name, *arguments, **more):
    return route(name, *arguments, private=True, **more)


TABLE = [
    *(route(name, get=EVERYONE) for name in ("evaluations", "evaluation_example")),
    route("evaluation_grid", "release", "@release.pk", get=EVERYONE),
    route("evaluation_grid", "model", "@model.pk", get=EVERYONE),
    *(
        route("evaluation_add", "release", "@release.pk", action, get=AUTHORS, post=AUTHORS)
        for action in ("audit", "card", "other", "protocol")
    ),
    route("evaluation", "@card.pk", get=EVERYONE),
    route("evaluation_export", "@card.pk", "yaml", get=EVERYONE),
    route("evaluation_compare", "@card.pk", query="?with={world.card.pk}", get=EVERYONE),
    private("evaluation_compare", AUDIT, query="?with={world.audit.pk}", get=INSIDE),
    private("evaluation", AUDIT, get=INSIDE),
    private("evaluation", "@retest.evaluation_id", get=INSIDE),
    private("evaluation_export", AUDIT, "csv", get=INSIDE),
    *(
        private("evaluation_action", AUDIT, action, get=TEAM, post=TEAM)
        for action in ("publish", "retract")
    ),
    private("protocol", PROTOCOL, get=INSIDE),
    private("protocol_publish", PROTOCOL, get=TEAM, post=TEAM),
    *(route(name, INCIDENT, get=INSIDE | {"researcher"}) for name in ("retests", "retest_cases")),
    route("retest_upload", INCIDENT, get=TEAM | {"auditor"}, post=TEAM | {"auditor"}),
    # The API
    route(
        "api:evaluations-list",
        body=ENTRY | {"title": "x", "level": "system"},
        get=EVERYONE,
        post=AUTHORS,
    ),
    route("api:evaluations-cards", body=ENTRY | {"file": CARD.decode()}, post=AUTHORS),
    route("api:evaluations-audits", body=ENTRY | {"file": ROWS}, post=AUTHORS),
    route("api:evaluations-grid", query="?deployment=helper", get=EVERYONE),
    private("api:evaluations-detail", AUDIT, get=READERS),
    private("api:evaluations-compare", AUDIT, query="?with={world.audit.pk}", get=READERS),
    private("api:evaluations-publish", AUDIT, post=TEAM),
    private("api:evaluations-retract", AUDIT, body={"reason": "x"}, post=TEAM),
    route(
        "api:protocols-list",
        body={"deployment": "helper", "title": "x", "plan": "x"},
        get=EVERYONE,
        post=AUTHORS,
    ),
    private("api:protocols-detail", PROTOCOL, get=READERS),
    private("api:protocols-publish", PROTOCOL, post=TEAM),
    private(
        "api:retests-list",
        body={"incident": INCIDENT, "before": "", "after": "retested", "file": ROWS},
        post=TEAM | {"auditor"},
    ),
    route("api:retests-list", get=CALLERS),
    private("api:retests-detail", "@retest.pk", get=READERS),
    private(
        "api:retests-cases", query="?incident={world.incident.pk}", get=READERS | {"researcher"}
    ),
]

_AGES = "/evaluations/?method=outcomes >> a:has-text('by age, release 3.2')"
_GRID = "/products/hire-sift/ >> a[href^='/evaluations/release/']"
PAGES = {
    None: [
        "/evaluations/",
        _GRID,
        _AGES,
        "/evaluations/?method=card >> .items a",
        "/evaluations/2/compare/?with=3",
        "/evaluations/4/compare/?with=5",
        "/evaluations/protocols/1/",
    ],
    "operator@example.org": [
        "/evaluations/?method=retest >> .items a",
        *(f"/evaluations/model/1/{form}/" for form in ("audit", "card", "other", "protocol")),
    ],
}
