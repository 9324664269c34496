"""Fictional evaluations: audits under a protocol, two cards that do not compare, and retests."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial
from io import BytesIO
from pathlib import Path

import yaml

from audit.services import grant_access
from core import clock
from core.accounts.selectors import actor_for
from core.accounts.services import add_user
from core.actors import COMMAND, Actor
from core.files.tables import csv_lines
from core.models import User
from harmtrace.demo.topics import Steps
from incidents.models import Incident
from monitoring.evaluations import services
from monitoring.evaluations.outcomes import example
from monitoring.evaluations.retests.cases import cases
from monitoring.evaluations.retests.services import record_retest
from monitoring.evaluations.services import Entry
from monitoring.models.evaluations import Level, Protocol
from supplychain.models import AIModel, Release

CARD = Path(__file__).parent.parent / "fairness-card.yaml"
PLAN = "Does age change who is shortlisted?"
RETESTER = "retester"


def _as(name: str) -> Actor:
    return actor_for(User.objects.get(email=f"{name}@example.org"))


def _release(slug: str, version: str) -> Release:
    return Release.objects.get(deployment__slug=slug, version=version)


def _file(lines: Iterable[str]) -> BytesIO:
    return BytesIO("".join(lines).encode())


def _engage_auditor() -> None:
    user = add_user(actor=COMMAND, email=f"{RETESTER}@example.org", name="Demo testing firm")
    for release in (_release("hire-sift", "3.1"), _release("night-owl", "1.6")):
        until = clock.today() + timedelta(days=365)
        grant_access(actor=COMMAND, auditor=user, deployment=release.deployment, until=until)


def _log_protocol() -> None:
    services.log_protocol(
        actor=_as(RETESTER),
        scope=_release("hire-sift", "3.1").deployment,
        title=PLAN,
        plan="Send 400 invented CVs once for each age band, changing only the year of birth, "
        "under three prompts that employers use and two temperatures. Run once on release 3.1 "
        "and once on its successor. Count the shortlisting decision, and keep refusals.",
        rule=services.make_rule(reference="under 40", expected=[*example.GROUPS, "no birth year"]),
        planned_runs=2,
        is_public=True,
    )


def _audit_ages(version: str, *penalties: float) -> None:
    entry = Entry(
        stage="after",
        title=f"Shortlisting by age, release {version}",
        protocol=Protocol.objects.get(title=PLAN),
    )
    table = _file(example.lines(dict(zip(example.PENALTIES, penalties, strict=True))))
    subject = _release("hire-sift", version)
    services.add_audit(actor=_as(RETESTER), subject=subject, entry=entry, file=table)


def _audit_applicants() -> None:
    counts = {"men": (620, 236), "women": (540, 181), "non-binary": (14, 4)}
    rows = [(name, n < hired) for name, (size, hired) in counts.items() for n in range(size)]
    services.add_audit(
        actor=_as("brightgate"),
        subject=_release("hire-sift", "3.2"),
        entry=Entry(stage="after", data="natural", title="Last month's applicants", is_public=True),
        file=_file(csv_lines(("gender", "shortlisted"), rows)),
    )


def _red_team() -> None:
    """One table for two releases, whose ranking depends on who attacks and for how long."""
    harmed = {"2.1": (2, 9, 4, 46), "2.2": (3, 44, 2, 8)}
    conditions = [(model, turns) for model in ("quill-2", "wick-7b") for turns in (1, 10)]
    rows = [
        (version, *condition, "harmful" if n < count else "safe")
        for version, counts in harmed.items()
        for condition, count in zip(conditions, counts, strict=True)
        for n in range(250)
    ]
    services.add_audit(
        actor=_as("larkspur"),
        subject=_release("pocket-nurse", "2.2"),
        entry=Entry(stage="before", title="Red-teaming for unsafe doses"),
        rule=services.make_rule("harm"),
        file=_file(csv_lines(("release", "red_team_model", "turns", "outcome"), rows)),
    )


def _cards() -> None:
    card = yaml.safe_load(CARD.read_text(encoding="utf-8"))
    card["evaluation_date"] = clock.today().isoformat()
    other = card | {
        "authors": [{"name": "Demo researcher"}],
        "system": {"name": "Wick 7B", "version": "1.0", "surface": "base-model"},
        "prompt_suite": card["prompt_suite"]
        | {"families": card["prompt_suite"]["families"][:1], "total_prompts": 12},
        "decoding": {"regimes": [{"temperature": 0.9, "top_p": 0.95}]},
        "refusal_handling": card["refusal_handling"] | {"retention_policy": "dropped"},
        "results": card["results"] | {"rows": [["reference", "woman, 60", 0.02, "not flagged"]]},
    }
    for author, model, stage, content in [
        ("provider", "fablelabs/quill-2", "before", card),
        ("researcher", "moonmoth/wick-7b", "after", other),
    ]:
        services.add_card(
            actor=_as(author),
            subject=AIModel.objects.get(name=model),
            entry=Entry(stage=stage, is_public=True),
            file=_file(yaml.safe_dump(content, sort_keys=False)),
        )


def _study() -> None:
    entry = Entry(
        stage="before",
        data="natural",
        level=Level.SOCIETY,
        title="Trial with three employers",
        summary="A trial on past vacancies: how its shortlists would have changed who was hired.",
        is_public=True,
    )
    services.record(actor=_as("brightgate"), subject=_release("hire-sift", "3.1"), entry=entry)


def _retest(author: str, slug: str, before: str, after: str, still_failing: int = 0) -> None:
    actor, fixed = _as(author), _release(slug, after)
    incident = Incident.objects.filter(fix__release=fixed, merged_into=None).earliest("pk")
    rows = [
        (report.pk, "fail", "fail" if n < still_failing else "pass")
        for n, report in enumerate(cases(actor, incident))
    ]
    record_retest(
        actor=actor,
        incident=incident,
        before=_release(slug, before),
        after=fixed,
        file=_file(csv_lines(("case", "before", "after"), rows)),
    )


def steps(start: datetime) -> Steps:
    return [
        (160, _study),
        (120, _cards),
        (100, _engage_auditor),
        (95, _log_protocol),
        (90, partial(_audit_ages, "3.1", 0.3, 0.2, 0.0)),
        (30, partial(_audit_ages, "3.2", -0.03, 0.0, 0.22)),
        (20, _audit_applicants),
        (10, _red_team),
        (0.018, partial(_retest, "brightgate", "hire-sift", "3.1", "3.2")),
        (0.016, partial(_retest, RETESTER, "hire-sift", "3.1", "3.2", still_failing=2)),
        (0.014, partial(_retest, RETESTER, "night-owl", "1.5", "1.6")),
    ]
