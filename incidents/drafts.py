"""A report before it is stored: checking it, and masking its words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.conf import settings
from django.utils.translation import gettext as _

from core import clock, keys
from core.errors import Refused
from core.models import Organisation
from core.text import checked as checked
from incidents import attributes
from incidents.engine.masking import mask
from incidents.engine.substance import copy_key
from incidents.models import Incident, Report
from incidents.transcripts import Turn
from supplychain.models import Deployment

MAX_SUMMARY = 300
MAX_NOTE = 2_000
MOST_HIDDEN = 50
MOST_TURNS = 2_000
EARLIEST = date(1990, 1, 1)


@dataclass(frozen=True)
class Draft:
    text: str
    deployment: Deployment | None = None
    organisation: Organisation | None = None
    product: str = ""
    version: str = ""
    occurred_on: date | None = None
    summary: str = ""
    transcript: Sequence[Turn] = ()
    wish: str = ""
    domain: int | None = None
    severity: int | None = None
    affected: str = ""
    reach: str = ""
    gen_ai: Mapping[str, str] = field(default_factory=dict)
    me_too: Incident | None = None
    hide: Sequence[str] = ()  # phrases to mask beside those that are found
    masked_only: bool = False
    share_with_providers: bool = False
    share_with_researchers: bool = False
    email: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    external_id: str = ""


def _check(draft: Draft) -> None:
    # Somewhere it is already tomorrow.
    if draft.occurred_on and draft.occurred_on > clock.today() + timedelta(days=1):
        raise Refused(_("This date is in the future."), field="occurred_on")
    if draft.occurred_on and draft.occurred_on < EARLIEST:
        raise Refused(_("This date is before 1990. Check the year."), field="occurred_on")
    checked("".join(t["text"] for t in draft.transcript), "transcript", settings.MAX_TRANSCRIPT)
    checked("".join(draft.gen_ai.values()), "gen_ai", 2 * MAX_NOTE)
    checked("".join(draft.hide), "hide", MAX_NOTE)
    for name, limit in ("transcript", MOST_TURNS), ("hide", MOST_HIDDEN):
        if len(getattr(draft, name)) > limit:
            raise Refused(_("The limit is %(limit)d entries.") % {"limit": limit}, field=name)
    attributes.check(draft.attributes)


def compose(draft: Draft, channel: str) -> Report:
    """The unsaved report. The preview and intake both use it, so that they cannot differ."""
    text = checked(draft.text, "text", settings.MAX_TEXT, required=True)
    # No one is there to shorten an imported summary, and it must not cost the report.
    limit = settings.MAX_TEXT if channel == Report.Channel.IMPORTED else MAX_SUMMARY
    summary = " ".join(checked(draft.summary, "summary", limit).split())
    wish = checked(draft.wish, "wish", MAX_NOTE)
    _check(draft)
    masked_text, masked_summary = mask(text, draft.hide), mask(summary, draft.hide)
    source = Report.SummarySource.IMPORT if channel == Report.Channel.IMPORTED else "reporter"
    report = Report(
        channel=channel,
        text=text,
        masked_text=masked_text,
        summary=summary,
        masked_summary=masked_summary,
        summary_source=source if summary else "",
        transcript=[dict(turn) for turn in draft.transcript],
        masked_transcript=[{**t, "text": mask(t["text"], draft.hide)} for t in draft.transcript],
        wish=wish,
        masked_wish=mask(wish, draft.hide),
        voice=keys.fingerprint("voice", f"{copy_key(masked_text)}\n{copy_key(masked_summary)}")[
            :32
        ],
        hidden=keys.encrypt("hidden", json.dumps(list(draft.hide))) if draft.hide else "",
        occurred_on=draft.occurred_on,
        domain=draft.domain,
        severity=draft.severity,
        gravity=draft.severity or 1,
        affected=draft.affected,
        reach=draft.reach,
        gen_ai=dict(draft.gen_ai),
        deployment=draft.deployment,
        organisation=None if draft.deployment else draft.organisation,
        product="" if draft.deployment else checked(draft.product, "product", 200),
        version=checked(draft.version, "version", 100),
        external_id=checked(draft.external_id, "external_id", 200),
        me_too=draft.me_too,
        share_with_providers=draft.share_with_providers,
        share_with_researchers=draft.share_with_researchers,
    )
    # What the reporter hid, and their address, must not reach the deployer inside the text.
    report.masked_only = draft.masked_only or bool(draft.hide) or report.mentions(draft.email)
    return report


def mask_like(report: Report, text: str) -> str:
    """Mask more of a reporter's words, with the phrases that they hid in the report."""
    return mask(text, json.loads(keys.decrypt("hidden", report.hidden) or "[]"))
