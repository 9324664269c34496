"""The access that audit grants give, their mail, and auditors' text that may quote a report."""

from audit import notices
from audit.grants import selectors
from audit.models import Finding, Grant
from core.accounts.selectors import triagers
from core.actors import AccessSource
from core.erasure import Page, Quoting
from core.organisations.notices import Notice


def _auditors_page(finding: Finding) -> Page:
    return Page(finding.get_absolute_url(), [finding.grant.auditor])


def _reply_page(finding: Finding) -> Page:
    return Page(finding.get_absolute_url(), triagers(finding.organisation))


GRANTS = AccessSource(selectors.granted_deployments, selectors.granted_organisations)
NOTICE = Notice(notices.KIND, "Audit grants and findings that concern you", "audit/mail/audit.txt")
QUOTING = [
    Quoting(Finding, ["title", "text", "withdrawal"], page=_auditors_page),
    Quoting(Finding, ["reply"], page=_reply_page),
    Quoting(Grant, ["revocation"]),
]
