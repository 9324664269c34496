"""Plays the fictional sample through the real services and jobs, day by day."""

import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from django.db.models import Q
from django.utils import timezone
from django.utils.text import slugify
from rich.progress import Progress

from core import clock
from core.accounts import services as accounts
from core.accounts.selectors import actor_for
from core.actors import COMMAND, PUBLIC, Actor, reporter
from core.jobs import runner, waiting
from core.models import Membership, User
from harmtrace.demo import scenes
from harmtrace.demo.topics import (
    Steps,
    auditing,
    deadlines,
    duties,
    evaluations,
    referrals,
    research,
    safety,
    signals,
    supply,
)
from incidents.choices import Severity
from incidents.fixes import services as fixes
from incidents.fixes import verdicts
from incidents.intake import services as intake
from incidents.intake.drafts import Draft
from incidents.models import Incident, Report
from incidents.publishing import services as publishing
from incidents.triage import regrouping
from incidents.triage import services as triage
from supplychain.lineage import ai_models
from supplychain.models import Deployment
from supplychain.registry import deployments as registry_deployments
from supplychain.registry import releases as registry

FOLDER = Path(__file__).parent
UNCLAIMED = "rent-check"  # its deployer has not joined, so the operator answers for it

Json = dict[str, Any]


@dataclass
class Problem:
    """One story of the sample, and the reports filed for it so far."""

    story: Json
    deployment: Deployment
    team: Actor
    reports: list[Report] = field(default_factory=list)

    @property
    def incident(self) -> Incident:
        return Incident.objects.get(reports=self.reports[0])

    def file(self, report: Json, key: str) -> None:
        count = len(self.reports)
        draft = Draft(
            deployment=self.deployment,
            text=report["text"],
            summary=report.get("summary", ""),
            occurred_on=clock.today(),
            masked_only=count % 5 == 4,
            share_with_providers=count % 2 == 1,
            share_with_researchers=count % 3 != 0,
        )
        self.reports.append(intake.submit_report(actor=PUBLIC, draft=draft, key=key)[0])

    def gather(self) -> None:
        """Mend the grouping as a trust team would, having read the reports."""
        _group()
        ids = {report.pk for report in self.reports}
        home = self.incident
        if strangers := set(home.reports.values_list("pk", flat=True)) - ids:
            regrouping.split(actor=self.team, deployment=self.deployment, report_ids=strangers)
        if astray := ids - set(home.reports.values_list("pk", flat=True)):
            regrouping.pull_in(actor=self.team, target=home, report_ids=astray)

    def tidy(self) -> None:
        """A report that was wrongly grouped here stays in the verdict until the operator rules."""
        self.gather()
        incident, operator = self.incident, actor_for(User.objects.get(is_operator=True))
        recurrences = verdicts.evidence_on(incident).exclude(recurrence="")
        for row in recurrences.exclude(report__in=self.reports):
            verdicts.overrule(
                actor=operator, incident=incident, report_id=row.report_id, is_overruled=True
            )

    def triage(self) -> None:
        self.gather()
        decided = {name: self.story[name] for name in ("title", "severity", "domain")}
        triage.triage(actor=self.team, incident=self.incident, assignee=self.team.user, **decided)

    def plan(self) -> None:
        self.gather()
        fix = self.story["fix"]
        fixes.record_fix(
            actor=self.team,
            incidents=[self.incident],
            kind=fix["kind"],
            description=fix["description"],
            due_on=clock.today() + timedelta(days=21),
        )

    def land(self) -> None:
        release = self.deployment.releases.get(version=self.story["fix"]["release"])
        fixes.land_fix(
            actor=self.team, fix=self.deployment.fixes.get(incidents=self.incident), release=release
        )

    def answer(self, *worked: bool) -> None:
        for report, answer in zip(self.reports[1:], worked, strict=False):
            verdicts.answer_fix(actor=reporter(report.pk), worked=answer)

    def dismiss(self) -> None:
        triage.dismiss(actor=self.team, incident=self.incident, **self.story["dismissal"])

    def publish(self) -> None:
        story, incident = self.story, self.incident
        publishing.publish(
            actor=self.team,
            incident=incident,
            title=story["title"],
            summary=story["public_summary"],
        )
        if "public_answer" in story and not self.team.is_operator:
            publishing.answer_publicly(
                actor=self.team,
                incident=incident,
                answer=story["public_answer"],
                answered_by="Head of trust and safety",
            )

    def steps(self) -> list[tuple[float, Callable[[], None]]]:
        """What happens to it, each with how many days ago."""
        story, fix = self.story, self.story.get("fix", {})
        reports = sorted(story["reports"], key=lambda report: -report["days_ago"])
        steps: list[tuple[float, Callable[[], None]]] = [
            (report["days_ago"] + 0.2, partial(self.file, report, scenes.key(story["title"], n)))
            for n, report in enumerate(reports)
        ]
        if story["outcome"] == "new":
            return steps
        planned = fix.get("planned_days_ago", 0)
        steps.append((max(reports[2]["days_ago"] - 2, planned) + 0.1, self.triage))
        if fix:
            steps.append((planned + 0.05, self.plan))
        steps.append((0.043, self.tidy))
        if landed := fix.get("landed_days_ago"):
            answers = {"verified": (True, True, True), "disputed": (True, False)}
            steps.append((landed, self.land))
            steps.append(
                (max(landed - 3, 0.5), partial(self.answer, *answers.get(story["outcome"], ())))
            )
        if "dismissal" in story:
            steps.append((0.04, self.dismiss))
        if "public_summary" in story:
            steps.append((0.03, self.publish))
        return steps


def _group() -> None:
    runner.drain(["grouping"])


def _settle() -> None:
    _group()
    waiting.finish(Q(kind="settle"))


def _is_danger(problems: list[Problem], report_id: int) -> bool:
    grave = (
        problem
        for problem in problems
        if problem.story["severity"] == Severity.CRITICAL or problem.story.get("is_danger")
    )
    return any(report.pk == report_id for problem in grave for report in problem.reports)


def _registry(start: datetime) -> list[Deployment]:
    listed = tomllib.loads((FOLDER / "registry.toml").read_text(encoding="utf-8"))
    for model in listed["models"]:
        ai_models.add_model(
            actor=COMMAND,
            name=model["name"],
            provider=accounts.ensure_organisation(actor=COMMAND, name=model["provider"]),
            parents=[(parent["name"], parent["relation"]) for parent in model["parents"]],
        )
    deployments = []
    for item in listed["deployments"]:
        releases = item.pop("releases")
        item["deployer"] = accounts.ensure_organisation(actor=COMMAND, name=item["deployer"])
        deployments.append(registry_deployments.add_deployment(actor=COMMAND, **item))
        for release in releases:
            starts_on = (start - timedelta(days=release.pop("days_ago"))).date()
            registry.record_release(
                actor=COMMAND, deployment=deployments[-1], starts_on=starts_on, **release
            )
    return deployments


def _team(deployment: Deployment) -> Actor:
    if deployment.slug == UNCLAIMED:
        return actor_for(User.objects.get(is_operator=True))
    deployer = deployment.deployer
    email = f"{slugify(deployer.name.split()[0])}@example.org"
    user = accounts.add_user(actor=COMMAND, email=email, name=f"{deployer} team")
    accounts.set_member(actor=COMMAND, organisation=deployer, user=user, role=Membership.Role.OWNER)
    return actor_for(user)


def load(progress: Progress) -> None:
    start = timezone.now()
    steps: Steps = []
    problems: list[Problem] = []
    with clock.at(start - timedelta(days=201)):
        deployments = _registry(start)
        scenes.add_roles(start.date())
        for deployment in deployments:
            path = FOLDER / "stories" / f"{deployment.slug}.toml"
            stories, team = tomllib.loads(path.read_text(encoding="utf-8")), _team(deployment)
            own = [Problem(story, deployment, team) for story in stories["problems"]]
            steps += [step for problem in own for step in problem.steps()]
            problems += own
            for n, text in enumerate(stories["strays"]):
                draft = Draft(deployment=deployment, text=text)
                steps.append((9 * n + 2, partial(intake.submit_report, actor=PUBLIC, draft=draft)))
    steps += [(0.045, _settle), (0.02, _group), (0.01, scenes.play), (0, verdicts.lapse_unverified)]
    steps += safety.steps(partial(_is_danger, problems))
    for topic in (supply, duties, referrals, signals, evaluations, deadlines, auditing, research):
        steps += topic.steps(start)
    for days_ago, step in progress.track(sorted(steps, key=lambda s: -s[0]), description="Sample"):
        with clock.at(start - timedelta(days=days_ago)):
            step()
    _group()
    waiting.finish(Q(kind="patterns"))
    runner.drain()
