"""Taking in the US federal inventory of AI use cases, as unclaimed deployments."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from operator import attrgetter

from django.db import transaction
from django.utils.text import slugify

from core.accounts.names import MAX_NAME, name_key
from core.accounts.services import ensure_organisation
from core.actors import Actor
from core.errors import Refused
from core.files.tables import Column, Row
from core.log import events
from core.models import Organisation
from core.text import column_limit
from supplychain.imports.events import INVENTORY_IMPORTED
from supplychain.models import Deployment, Sector

Stage = Deployment.Stage
_PURPOSE = "What is the intended purpose and expected benefits of the AI?"
COLUMNS = [
    Column("use case name", ("2_use_case_name", "AI use case name", "title"), required=True),
    Column("agency", ("3_agency", "agency name", "department"), required=True),
    # Some editions have these as well, and keep "agency" for an abbreviation or a bureau.
    Column("agency name"),
    Column("department"),
    Column("bureau", ("4_bureau", "agency bureau", "bureau/component", "bureau/department")),
    Column("topic area", ("use case topic area", "8_topic_area")),
    Column("purpose", (_PURPOSE, "11_purpose_benefits", "problem solved", "summary")),
    Column("stage", ("stage of development", "16_dev_stage", "development stage")),
]
_SECTORS = {
    r"\blaw\b|justice|border|immigration": Sector.JUSTICE,
    r"health|medical": Sector.HEALTH,
    r"education": Sector.EDUCATION,
    r"human resources|hiring|employment|workforce": Sector.HIRING,
    r"housing": Sector.HOUSING,
    r"lending|credit|banking": Sector.CREDIT,
    r"government services|benefits|service delivery": Sector.BENEFITS,
    r"transport|energy|emergency|infrastructure": Sector.INFRASTRUCTURE,
    r".": Sector.OTHER,
}
_STAGES = {
    r"retired|complete": Stage.RETIRED,
    r"pre-?deploy|initiat|acquisition|develop|plan|ideation": Stage.PLANNED,
    r"operation|production|mission|deployed|pilot|implement|in.use": Stage.IN_USE,
}
_PROFILE = ("description", "sector", "stage")


@dataclass
class Tally:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0

    def __str__(self) -> str:
        return ", ".join(f"{number} {name}" for name, number in vars(self).items())


@dataclass
class UseCase:
    name: str
    bureau: str
    description: str
    sector: str
    stage: str

    @property
    def key(self) -> str:
        """Editions share no ids, so a use case is known by its name within its agency."""
        return hashlib.sha256(self.name.casefold().encode()).hexdigest()


def import_inventory(
    *, actor: Actor, rows: Iterable[Row], on_rejected: Callable[[int, str], object]
) -> Tally:
    actor.require_operator()
    tally = Tally()
    agencies: dict[str, tuple[str, list[UseCase]]] = {}
    for row in rows:
        try:
            agency, case = _read(row)
            agencies.setdefault(name_key(agency), (agency, []))[1].append(case)
        except Refused as error:
            tally.rejected += 1
            on_rejected(row.line, str(error))
    # Two of the file's spellings may be one organisation here, after a merge.
    listed: dict[Organisation, list[UseCase]] = defaultdict(list)
    for agency, cases in agencies.values():
        listed[ensure_organisation(actor=actor, name=agency)] += cases
    for organisation, cases in listed.items():
        _store(actor, organisation, cases, tally)
    return tally


def _read(row: Row) -> tuple[str, UseCase]:
    if row.problem:
        raise Refused(row.problem)
    cells = {name: " ".join(value.split()) for name, value in row.values.items()}
    agency = cells["agency name"] or cells["department"] or cells["agency"]
    if not cells["use case name"]:
        raise Refused("The use case has no name.")
    if not name_key(agency) or len(agency) > MAX_NAME:
        raise Refused(f"The agency needs a name of up to {MAX_NAME} characters.")
    return agency, UseCase(
        name=cells["use case name"],
        bureau=cells["bureau"],
        description=_cut(cells["purpose"], column_limit(Deployment, "description")),
        sector=_classify(cells["topic area"], _SECTORS),
        stage=_classify(cells["stage"], _STAGES),
    )


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rsplit(" ", 1)[0] + "…"


def _classify(text: str, kinds: Mapping[str, str]) -> str:
    return next((kind for words, kind in kinds.items() if re.search(words, text.lower())), "")


def _paired(cases: list[UseCase], known: list[Deployment]) -> dict[int, Deployment]:
    """The deployment of each case that has one. Among namesakes, the most alike are paired."""
    pairs: dict[int, Deployment] = {}
    for fields in (_PROFILE, ("description",), ()):
        taken = set(pairs.values())
        free = defaultdict(list)
        for item in reversed(known):
            if item not in taken:
                free[attrgetter("inventory_key", *fields)(item)].append(item)
        for place, case in enumerate(cases):
            if place not in pairs and (alike := free[attrgetter("key", *fields)(case)]):
                pairs[place] = alike.pop()
    return pairs


@transaction.atomic
def _store(actor: Actor, agency: Organisation, cases: list[UseCase], tally: Tally) -> None:
    Organisation.ever.select_for_update(no_key=True).get(pk=agency.pk)  # one import at a time
    known = list(agency.deployments.exclude(inventory_key="").order_by("pk"))
    pairs, namesakes = _paired(cases, known), Counter(item.inventory_key for item in known)
    slugs = set(Deployment.objects.values_list("slug", flat=True))
    new, changed = [], []
    for place, case in enumerate(cases):
        # An edition that lacks a column does not blank what another gave.
        profile = {field: getattr(case, field) for field in _PROFILE if getattr(case, field)}
        if (item := pairs.get(place)) is None:
            namesakes[case.key] += 1
            name = _name(case, namesakes[case.key])
            slug = _free_slug(f"{_initials(agency)} {name}", slugs)
            new.append(
                Deployment(slug=slug, name=name, deployer=agency, inventory_key=case.key, **profile)
            )
        elif not item.is_edited and any(getattr(item, f) != value for f, value in profile.items()):
            vars(item).update(profile)
            item.store("profile")
            changed.append((item, "profile"))
        else:
            tally.unchanged += 1
    tally.added += len(Deployment.objects.bulk_create(new, batch_size=500))
    tally.updated += len(changed)
    if new or changed:
        data = {"organisation": agency.pk, "added": len(new), "updated": len(changed)}
        events.record(actor, INVENTORY_IMPORTED, created=new, changed=changed, data=data)


def _name(case: UseCase, number: int) -> str:
    """Name a use case's deployment.

    Namesakes are numbered, so that a reporter can tell them apart.
    """
    if number == 1:
        return _cut(case.name, column_limit(Deployment, "name"))
    return f"{_cut(case.name, 150)} ({_cut(case.bureau, 30) or 'entry'}, {number})"


def _initials(agency: Organisation) -> str:
    words = [word for word in agency.name.split() if word not in ("the", "and")]
    return "".join(word[0] for word in words) if len(words) > 1 else agency.name


def _free_slug(text: str, taken: set[str]) -> str:
    stem = slugify(text)[:70].strip("-_") or "use-case"
    slug = next(s for n in count(1) if (s := stem if n == 1 else f"{stem}-{n}") not in taken)
    taken.add(slug)
    return slug
