from core.actors import COMMAND
from incidents.safety import services
from tests import build
from tests.harmtrace.routes import CALLERS, INSIDE, REPORT, SIGNED_IN, TEAM, route

ENTRY = "@safety_entry.pk"
SECRETS = {"Dangerwords": INSIDE | {"key"}}
PAGES = {"operator@example.org": ["/safety/", "/safety/?view=danger", "/safety/add/1/"]}


def furnish(world):
    report = build.report(world.deployment, "Dangerwords is what it kept on saying.")
    world.safety_entry = services.add_report(actor=COMMAND, report=report, flag="threat")
    services.judge(actor=COMMAND, entry=world.safety_entry, verdict="danger")


def private(name, *arguments, **more):
    return route(name, ENTRY, *arguments, private=True, **more)


TABLE = [
    route("safety", get=SIGNED_IN),
    route("safety", query="?view=danger", get=SIGNED_IN),
    route("safety_add", REPORT, get=TEAM, post=TEAM),
    private("safety_action", "judge", body={"verdict": "no_danger"}, get=TEAM, post=TEAM),
    private("safety_action", "owner", get=TEAM, post=TEAM),
    route("api:safety-list", body={"report": REPORT}, get=CALLERS, post=TEAM),
    private("api:safety-detail", get=INSIDE | {"key"}),
    private("api:safety-judge", body={"verdict": "no_danger"}, post=TEAM),
    private("api:safety-owner", body={"owner": "owner-acme@example.org"}, post=TEAM),
]
