"""What this app adds to the lower ones at start-up."""

from audit import files, notices
from audit.grants import selectors, trail
from audit.models import Finding, Grant
from core import erasure
from core.accounts.selectors import grant_sources, triagers
from core.actors import audited_sources
from core.log import verify
from core.organisations.notices import kinds
from core.web.middleware import watchers
from incidents.triage import timeline

grant_sources.append(selectors.granted_deployments)
audited_sources.append(selectors.granted_organisations)
watchers.append(trail.watch)
verify.checks.append(files.first_fault)
erasure.may_quote(
    Finding,
    "title",
    "text",
    "withdrawal",
    page=lambda item: erasure.Page(item.get_absolute_url(), [item.grant.auditor]),
)
erasure.may_quote(
    Finding,
    "reply",
    page=lambda item: erasure.Page(item.get_absolute_url(), triagers(item.organisation)),
)
erasure.may_quote(Grant, "revocation")
kinds[notices.KIND] = "Audit grants and findings that concern you"
timeline.sentences["finding.written"] = "As an auditor, wrote finding {finding} on it."
timeline.inside_only.add("finding.written")
