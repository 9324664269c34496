"""A report before it is stored: checking it, and masking its words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.utils.translation import gettext as _

from core import clock, keys, mail
from core.errors import Refused
from core.models import Organisation
from incidents import attributes, fields
from incidents.models import Incident, Report
from incidents.reports import masking
from incidents.transcripts import Turn, without_prompts
from supplychain.models import Deployment


@dataclass(frozen=True)
class Draft:
    """What a reporter gave. Each name is declared in `incidents.fields`."""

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
    if draft.occurred_on and draft.occurred_on < fields.EARLIEST:
        raise Refused(_("This date is before 1990. Check the year."), field="occurred_on")
    fields.clean("transcript", "".join(turn["text"] for turn in draft.transcript))
    fields.clean("gen_ai", "".join(draft.gen_ai.values()))
    fields.clean("hide", "".join(draft.hide))
    for name, limit in ("transcript", fields.MAX_TURNS), ("hide", fields.MAX_HIDDEN):
        if len(getattr(draft, name)) > limit:
            raise Refused(_("The limit is %(limit)d entries.") % {"limit": limit}, field=name)
    attributes.check(draft.attributes)


def compose(draft: Draft, channel: str) -> Report:
    """The unsaved report. The preview and intake both use it, so that they cannot differ."""
    turns = without_prompts(draft.transcript)
    is_told_by_turns = channel == Report.Channel.RELAYED and any(t["text"].strip() for t in turns)
    text = fields.clean("text", draft.text, required=not is_told_by_turns)
    is_imported = channel == Report.Channel.IMPORTED
    # No one is there to shorten an imported summary, and it must not cost the report.
    summary = fields.clean("text" if is_imported else "summary", draft.summary, label="summary")
    source = Report.SummarySource.IMPORT if is_imported else Report.SummarySource.REPORTER
    _check(draft)
    email = draft.email and mail.clean_address(draft.email)
    typed = ("wish", "external_id", *fields.DETAILS)
    report = Report(
        channel=channel,
        text=text,
        summary=" ".join(summary.split()),
        summary_source=source if summary else "",
        transcript=turns,
        hidden=keys.encrypt("hidden", json.dumps(list(draft.hide))) if draft.hide else "",
        gravity=draft.severity or 1,
        gen_ai=dict(draft.gen_ai),
        deployment=draft.deployment,
        organisation=None if draft.deployment else draft.organisation,
        product="" if draft.deployment else fields.clean("product", draft.product),
        me_too=draft.me_too,
        **{name: getattr(draft, name) for name in fields.ANSWERS},
        **{name: fields.clean(name, getattr(draft, name)) for name in typed},
    )
    masking.mask_new(report, email)
    report.voice = masking.voice(report)
    # What the reporter hid, and their address, must not reach the deployer inside the text.
    report.masked_only = draft.masked_only or bool(draft.hide) or masking.mentions(report, email)
    return report
