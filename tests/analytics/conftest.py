from datetime import date

import pytest

from core.actors import COMMAND, reporter
from incidents.fixes import verdicts
from incidents.triage import services as triage
from supplychain.registry import deployments
from tests import build


@pytest.fixture
def researcher(site):
    return build.person("researcher", is_researcher=True)


@pytest.fixture
def history(site):
    """Two deployers on one base model. Of four incidents: verified, disputed, dismissed, new."""
    made = {}
    for slug, deployer, sector in ("sift", "Acme", "hiring"), ("lets", "=Rival, céleri", "housing"):
        owner = build.organisation(deployer)
        deployments.add_deployment(actor=COMMAND, slug=slug, deployer=owner, sector=sector)
        made[slug] = build.deployment(slug, deployer, f"{slug}/tuned")
    reports = []
    with build.days_ago(40):
        for slug, month, harm in ("sift", 1, 1), ("sift", 2, 2), ("lets", 2, 1), ("lets", 3, None):
            reports.append(
                build.report(
                    made[slug],
                    f"=1+1 céleri {slug} {month}. Ring 07700 900111.",
                    occurred_on=date(2025, month, 9),
                    reach="decision" if harm == 1 else "",
                    share_with_researchers=slug == "sift",
                )
            )
            reports[-1].incident, reports[-1].harm = build.incident(reports[-1]), harm
    with build.days_ago(38):
        for report in reports[:3]:
            decided = {"title": "Titlewords", "domain": report.harm, "severity": 1 + report.harm}
            triage.triage(actor=COMMAND, incident=report.incident, **decided)
        triage.dismiss(actor=COMMAND, incident=reports[2].incident, reason="intended")
    for report, worked in zip(reports, (True, False), strict=False):
        with build.days_ago(30):
            build.fix(report.incident)
        with build.days_ago(25):
            verdicts.answer_fix(actor=reporter(report.pk), worked=worked)
    return reports
