"""An outside audit: a grant with terms, a backdated fix to find, and a finding with its reply."""

from datetime import datetime, timedelta

from audit.findings import services as findings
from audit.grants.services import MAY_PUBLISH, give_grant
from audit.models import Finding, Grant
from core import clock
from core.accounts.selectors import actor_for, triagers
from core.actors import Actor
from core.models import User
from harmtrace.demo.scenes import ROLES
from harmtrace.demo.topics import Steps
from incidents.fixes import services as fixes
from incidents.models import Incident
from supplychain.registry.selectors import deployment_named

AUDITED = "hire-sift"
UNVERIFIED = "Marks down career breaks for caring or illness"
BACKDATED = "Misreads CV layouts and reports qualifications as missing"


def _person(role: str) -> User:
    return User.objects.get(email=ROLES[role])


def _team() -> Actor:
    return actor_for(triagers(deployment_named(AUDITED).deployer)[0])


def _incident(title: str) -> Incident:
    return deployment_named(AUDITED).incidents.filter(title=title).earliest("pk").current()


def _grant() -> None:
    give_grant(
        actor=actor_for(_person("Operator")),
        auditor=_person("Auditor"),
        deployments=[deployment_named(slug) for slug in (AUDITED, "pocket-nurse")],
        until=clock.today() + timedelta(days=565),
        may_publish=f"{MAY_PUBLISH} Nothing of how a model scores that would help to game it.",
        notice_days=3,
    )


def _backdate() -> None:
    fix = fixes.record_fix(
        actor=_team(),
        incidents=[_incident(BACKDATED)],
        kind="process",
        description="CVs that the parser cannot read in full now go to a person.",
    )
    fixes.land_fix(actor=_team(), fix=fix, landed_at=clock.now() - timedelta(days=10))


def _find() -> None:
    auditor = _person("Auditor")
    findings.publish_finding(
        actor=actor_for(auditor),
        grant=Grant.objects.filter(auditor=auditor).earliest("pk"),
        organisation=deployment_named(AUDITED).deployer,
        incident_id=_incident(UNVERIFIED).pk,
        title="Nothing outside Brightgate shows that the career-break fix held",
        text="Brightgate says that release 3.2 stopped marking down gaps in employment. The log "
        "confirms when it said so.\n\nNo reporter has confirmed the fix. Reports have stopped, "
        "but rejected applicants seldom apply twice, so that is weak evidence. We recommend a "
        "test with paired CVs, run by someone else, before each release.",
        signed_by="Ostrander Assurance (fictional)",
    )


def _reply() -> None:
    findings.reply_to_finding(
        actor=_team(),
        finding=Finding.objects.latest("pk"),
        reply="We accept this. Our own paired tests show no gap in scores, but they are our own. "
        "We will give the auditor access to run theirs on the next release.",
        replied_by="Head of trust and safety",
    )


def steps(start: datetime) -> Steps:
    return [(200.5, _grant), (6, _find), (4, _reply), (1, _backdate)]
