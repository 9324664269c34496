"""The catalogues' tables: their columns in each known edition, and how to tell them apart."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from django.conf import settings

from core.files.tables import Column, Preview, Row, TableError, preview_table
from core.files.tables.shapes import quoted
from incidents.catalogue import rows
from incidents.catalogue.items import Item


@dataclass(frozen=True)
class Kind:
    label: str
    columns: tuple[Column, ...]
    read: Callable[[Row, set[str]], Item]  # given the names of the columns that the file has
    fits: Callable[[Preview], bool] = lambda preview: True
    usual: tuple[str, ...] = ()  # every edition has these columns, so one that lacks is renamed


class UnknownTableError(TableError):
    """It may be a good table, but it is no catalogue's."""


def _is_aiaaic(preview: Preview) -> bool:
    at = preview.places["entry id"]
    cells = [preview.names[at], *(row[at] for row in preview.rows if at < len(row))]
    return any("aiaaic" in cell.lower() for cell in cells)


def _is_aiid(preview: Preview) -> bool:
    """Whether a table is AIID's list of incidents.

    Many tables have an id and a title, among them the snapshot's own table of news reports.
    """
    if any(re.search(r"(?i)source.?domain|report.?number", name) for name in preview.names):
        return False
    id_name = preview.names[preview.places["incident id"]].lower()
    return bool(
        re.search("incident|aiid", id_name) or {"deployers", "developers"} & {*preview.places}
    )


_ID = "(incident|entry|case|record)?(id|no\\.?|number|ref(erence)?)"
_INCIDENT = Column(
    "incident id", ("incident number", "aiid id"), required=True, like="^(incident|incidentno|id)$"
)
_TITLE = Column("title", ("headline",), required=True, like="headline|title|^(incident)?name$")
_DATE = Column("date", ("occurred",), is_date=True, is_rough=True, like="occur|^year|incidentdate")
_DEPLOYERS = Column("deployers", ("deployer",), like="deploye[rd]|operat(or|edby)")
_DEVELOPERS = Column("developers", ("developer",), like="develope[rd]|vendor")
_SYSTEMS = Column("systems", ("system name", "system"), like="^(ai|implicated)?system")
_SECTORS = Column("sectors", ("sector",), like="sector|industr")
_SUBDOMAIN = Column("risk subdomain", like="subdomain")
_DOMAIN = Column("risk domain", ("domain",), like="(mit|risk)domain")

KINDS = {
    "aiaaic": Kind(
        "AIAAIC Repository",
        (
            Column("entry id", ("aiaaic id",), required=True, like=f"^aiaaic|^{_ID}$"),
            replace(_TITLE, like=f"{_TITLE.like}|^incident$"),
            _DATE,
            _DEPLOYERS,
            _DEVELOPERS,
            _SYSTEMS,
            _SECTORS,
            Column(
                "issues", ("issue", "ethical issue"), like="^(ethical)?(issue|risk)(?!.*trigger)"
            ),
            Column("individual harms", ("individual",), like=r"^ind(\.|ividual)|^externalharm"),
            Column("societal harms", ("societal",), like=r"^soc(\.|ietal)"),
            Column("environmental harms", ("environmental",), like=r"^env(\.|ironmental)"),
            Column("links", ("summary/links", "description/links"), like="link|url"),
            Column("description", like="summary"),
        ),
        rows.aiaaic,
        _is_aiaaic,
        ("date", "deployers", "developers", "systems", "sectors", "issues"),
    ),
    "aiid": Kind(
        "AIID incidents",
        (
            _INCIDENT,
            _TITLE,
            Column("description", like="description|summary"),
            _DATE,
            _DEPLOYERS,
            _DEVELOPERS,
            _SYSTEMS,
            _SECTORS,
            _SUBDOMAIN,
            _DOMAIN,
        ),
        rows.aiid,
        _is_aiid,
        ("date", "description", "deployers", "developers"),
    ),
    "classifications": Kind(
        "AIID's MIT classifications",
        (_INCIDENT, _SUBDOMAIN, replace(_DOMAIN, required=True), Column("published", ("publish",))),
        rows.classification,
    ),
    "duplicates": Kind(
        "AIID's duplicates",
        (
            Column("duplicate id", required=True, like="^duplicate(?!of)"),
            Column("true id", required=True, like="^(true|original|canonical|duplicateof)"),
        ),
        rows.duplicate,
    ),
}


def main_sheet(preview: Preview) -> str | None:
    """Choose a workbook's sheet of incidents by its name.

    A workbook's other sheets can have the same columns, and even more of them.
    """
    named = (sheet for sheet in preview.sheets if "incident" in sheet.lower())
    return min(named, key=len, default=None)


def recognise(
    path: Path, *, kind: str = "", encoding: str | None = None, sheet: str | None = None
) -> tuple[Kind, str | None]:
    """Which table this is, unless `kind` says so, and the sheet that holds it."""

    def look(at: Kind) -> Preview:
        limit = settings.MAX_IMPORT_BYTES
        return preview_table(path, at.columns, max_bytes=limit, encoding=encoding, sheet=sheet)

    sheet = sheet or main_sheet(look(KINDS["aiaaic"]))
    if kind:
        return KINDS[kind], sheet
    seen = []
    for candidate in KINDS.values():
        preview = look(candidate)
        lacking = [c.name for c in candidate.columns if c.required and c.name not in preview.places]
        if not lacking and candidate.fits(preview):
            return candidate, sheet
        seen.append((len(preview.places), preview.names))
    found = ", ".join(quoted(name) for name in max(seen)[1][:30] if name)
    raise UnknownTableError(
        "This is no table of AIID or AIAAIC. Those have 'AIAAIC ID#' and 'Headline'; or "
        "'incident_id' with 'title' or 'Risk Domain'; or 'duplicate_incident_number' and "
        f"'true_incident_number'. The columns found are {found}. Rename them, or say which "
        "table it is on the upload page and map them there."
    )
