from audit.findings.services import publish_finding
from audit.grants.services import give_grant
from core import clock
from core.actors import COMMAND
from tests.harmtrace.routes import (
    CALLERS,
    EVERYONE,
    INCIDENT,
    INSIDE,
    OPERATOR,
    REPORT,
    REPORTER,
    SIGNED_IN,
    route,
)

GRANT, FINDING = "@audit_grant.pk", "@audit_finding.pk"
PARTIES, READERS = {"auditor", "operator"}, INSIDE | {"key"}
WORDS = "?words=1"
WHY, REPLY = {"reason": "Because"}, {"reply": "We disagree", "replied_by": "Trust team"}
FOUND = {"grant": GRANT, "organisation": "@organisation.slug", "title": "T", "text": "T"}
SECRETS = {"Harbourwords": READERS, "Noticewords": READERS}

TABLE = [
    *(route(name, get=EVERYONE) for name in ("log", "checkpoint", "log_key", "api:log")),
    route("api:inclusion", query="?index=0&size=1", get=EVERYONE),
    route("api:consistency", query="?old=1&new=1", get=EVERYONE),
    route("story_proof", REPORT, private=False, get=REPORTER),
    route("api:receipt_proof", get=REPORTER),
    route("breaks", get=SIGNED_IN),
    route("breaks_export", get=SIGNED_IN),
    route("api:breaks", get=CALLERS),
    route("incident_bundle", INCIDENT, get=INSIDE),
    route("incident_bundle_file", INCIDENT, query=WORDS, get=INSIDE),
    route("api:incident_bundle", INCIDENT, query=WORDS, get=READERS),
    route("grants", get=SIGNED_IN),
    route("give_grant", get=OPERATOR, post=OPERATOR),
    route("grant", GRANT, private=True, get=INSIDE),
    route("revoke_grant", GRANT, private=True, body=WHY, get=OPERATOR, post=OPERATOR),
    route("grant_bundle", GRANT, private=True, get=PARTIES),
    route("grant_bundle_file", GRANT, private=True, query=WORDS, get=PARTIES),
    route("publish_finding", GRANT, private=True, get={"auditor"}, post={"auditor"}),
    route("api:grant-list", get=CALLERS, post=OPERATOR),
    route("api:grant-detail", GRANT, private=True, get=READERS),
    route("api:grant-revoke", GRANT, private=True, body=WHY, post=OPERATOR),
    route("api:grant-trail", GRANT, private=True, get=PARTIES),
    route("api:grant_bundle", GRANT, private=True, get=PARTIES),
    route("findings", get=EVERYONE),
    route("finding", FINDING, private=True, get=INSIDE),  # its notice has not run out
    route("finding_action", FINDING, "reply", private=True, body=REPLY, post={"deployer"}),
    route("finding_action", FINDING, "withdraw", private=True, body=WHY, post=PARTIES),
    route("api:finding-list", body=FOUND | {"signed_by": "A"}, get=EVERYONE, post={"auditor"}),
    route("api:finding-detail", FINDING, private=True, get=READERS),
    route("api:finding-reply", FINDING, private=True, body=REPLY, post={"deployer"}),
    route("api:finding-withdraw", FINDING, private=True, body=WHY, post=PARTIES),
]

_GRANT = "/audit/grants/ >> a.title"
PAGES = {
    "auditor@example.org": [
        "/audit/",
        "/audit/ >> a[href$='/evidence/']",
        _GRANT,
        "/audit/grants/1/finding/",
    ],
    "operator@example.org": ["/audit/grants/", "/audit/grants/new/"],
    None: ["/log/", "/findings/", "/findings/ >> a.title"],
}


def furnish(world):
    auditor = world.people["auditor"]
    world.audit_grant = give_grant(
        actor=COMMAND,
        auditor=auditor.user,
        deployments=[world.deployment],
        until=clock.today(),
        safe_harbour="Harbourwords",
        notice_days=7,
    )
    world.audit_finding = publish_finding(
        actor=auditor,
        grant=world.audit_grant,
        organisation=world.organisation,
        incident_id=world.incident.pk,
        title="Noticewords",
        text="Noticewords",
        signed_by="An auditor",
    )
