"""One of each signal, and a verdict on a fix. Every name and report is fictional."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import partial
from itertools import product
from typing import Any

from django.db.models import Q
from django.utils.text import slugify

from core import clock
from core.accounts import services as accounts
from core.accounts.selectors import actor_for, triagers
from core.actors import COMMAND, PUBLIC, Actor
from core.jobs import queue, runner, waiting
from harmtrace.demo.topics import Steps
from incidents.choices import Domain
from incidents.fixes import services as fixes
from incidents.intake import services as intake
from incidents.intake.drafts import Draft
from incidents.models import Incident, Report
from incidents.triage import regrouping
from incidents.triage import services as triage
from monitoring.models.signals import Signal
from monitoring.signals import services, subgroups, surges, tasks, upstreams, usage
from supplychain.lineage import ai_models
from supplychain.registry import deployments, releases
from supplychain.registry.selectors import deployment_named

EMBER = "fablelabs/ember-3"
# Each deployer's product, and how its users tell of the fault in the model that they share.
EMBER_USERS = {
    ("Route Mate", "Kestrel Travel"): ("my itinerary", "a train time", "the hotel details"),
    ("Recipe Pal", "Saltmarsh Kitchens"): ("a recipe", "the oven settings", "my shopping list"),
    ("Parcel Help", "Dunlin Couriers"): ("my delivery update", "the tracking info", "an apology"),
    ("Garden Guide", "Yarrow Nurseries"): ("pruning advice", "a planting plan", "a soil tip"),
    ("Ask the Gym", "Thistle Fitness"): ("my workout", "the class times", "a stretching routine"),
}
SWITCHES = (
    "It switched to another language in the middle of {}, and I could not read the rest.",
    "Halfway through {} it switched to another language and would not switch back.",
    "The answer switched to a language I cannot read in the middle of {}.",
)
TIMED_TEST = (
    "The timed test for the {} job closed before I finished, and I was rejected.",
    "Rejected as a {} because the timed test gives no extra time.",
    "I asked for extra time on the timed test for a {} job. It ignored that and failed me.",
    "The timed test scored me as too slow for the {} job, with no way to get more time.",
)
JOBS = (
    "clerk",
    "driver",
    "teacher",
    "cashier",
    "designer",
    "cook",
    "receptionist",
    "bookkeeper",
    "cleaner",
    "translator",
)
REMINDERS = (
    "Since the update my {} reminder goes off in the middle of the night.",
    "After the update the {} reminder alarm rings at night, hours early.",
    "The new update moved my {} reminder to the middle of the night.",
)
REMINDED_OF = ("evening", "breakfast", "lunchtime", "bedtime", "morning", "weekly")
DEPARTURES = (
    "It gave me the wrong departure time for the {} ferry, and I missed it.",
    "I missed the {} ferry because it told me the wrong departure time.",
    "Wrong departure time for the {} ferry. The boat had already left.",
    "The departure time it gave for the {} ferry was an hour wrong.",
)
SAILINGS = ("morning", "evening", "island", "Sunday", "last", "harbour")


def _texts(sentences: Iterable[str], words: Iterable[str]) -> list[str]:
    return [sentence.format(word) for word, sentence in product(words, sentences)]


def _add(name: str, deployer: str, model: str, provider: str) -> None:
    ensure = partial(accounts.ensure_organisation, actor=COMMAND)
    ai_models.add_model(actor=COMMAND, name=model, provider=ensure(name=provider))
    deployment = deployments.add_deployment(
        actor=COMMAND,
        slug=slugify(name),
        name=name,
        deployer=ensure(name=deployer),
        sector="consumer",
    )
    releases.record_release(actor=COMMAND, deployment=deployment, version="1.0", models=[model])


def _file(slug: str, text: str, **more: Any) -> None:
    draft = Draft(deployment=deployment_named(slug), text=text, occurred_on=clock.today(), **more)
    intake.submit_report(actor=PUBLIC, draft=draft)


def _team(slug: str) -> Actor:
    return actor_for(triagers(deployment_named(slug).deployer)[0])


def _gather(slug: str, texts: list[str], title: str) -> Incident:
    """Put the reports in one incident, as a trust team would, having read them."""
    runner.drain(["grouping"])
    deployment, team = deployment_named(slug), _team(slug)
    reports = Report.objects.filter(deployment=deployment, text__in=texts)
    ids = set(reports.values_list("pk", flat=True))
    home = Incident.objects.filter(reports__in=ids).earliest("pk")
    if strangers := set(home.reports.values_list("pk", flat=True)) - ids:
        regrouping.split(actor=team, deployment=deployment, report_ids=strangers)
    if astray := ids - set(home.reports.values_list("pk", flat=True)):
        regrouping.pull_in(actor=team, target=home, report_ids=astray)
    triage.triage(actor=team, incident=home, title=title)
    return Incident.objects.get(pk=home.pk)


def _subgroup() -> Steps:
    """Play a subgroup signal.

    Two in five of those whom a timed test fails are disabled, against 8% of users.
    """
    texts = _texts(TIMED_TEST, JOBS)
    answers = [{"disability": "yes"}, {"disability": "no"}, {}, {"disability": "yes"}, {}]
    file = partial(_file, "hire-sift", domain=Domain.DISCRIMINATION)
    return [
        *(
            (124 - 3 * n, partial(file, text, attributes=answers[n % 5]))
            for n, text in enumerate(texts)
        ),
        *((ago, lambda: subgroups.look(deployment_named("hire-sift"))) for ago in (66.9, 6.9)),
        (0.3, partial(_gather, "hire-sift", texts, "The timed test allows no extra time")),
    ]


def _surge() -> Steps:
    """Play a surge signal: a release breaks reminders, while usage holds steady."""
    texts = _texts(REMINDERS, REMINDED_OF)

    def send_usage() -> None:
        days = [clock.today() - timedelta(days=ago) for ago in range(1, 130)]
        used = [(day, (9_000 if day.weekday() > 4 else 12_000) + 37 * day.day) for day in days]
        usage.record_usage(
            actor=_team("pocket-nurse"), deployment=deployment_named("pocket-nurse"), days=used
        )

    def look() -> None:
        _gather("pocket-nurse", texts, "Reminders go off at night since release 2.2")
        deployment = deployment_named("pocket-nurse")
        surges.look(deployment)
        for signal in deployment.signals.filter(kind=Signal.Kind.SURGE, incident=None):
            services.answer_signal(
                actor=_team("pocket-nurse"),
                signal=signal,
                state=Signal.State.DISMISSED,
                reason="These are the reports about reminders, which have a signal of their own.",
            )

    filed = ((6.5 - n / 4, partial(_file, "pocket-nurse", text)) for n, text in enumerate(texts))
    return [*filed, (2.1, send_usage), (2, look)]


def _upstream() -> Steps:
    """Play an upstream signal: five small deployers of one model meet the same fault."""
    steps: Steps = []
    for n, ((name, deployer), things) in enumerate(EMBER_USERS.items()):
        file = partial(_file, slugify(name), share_with_providers=True)
        steps.append((120, partial(_add, name, deployer, EMBER, "Fable Labs")))
        steps.append((60, partial(file, f"{name} keeps logging me out and losing my history.")))
        for week, (sentence, thing) in enumerate(zip(SWITCHES, things, strict=True)):
            steps.append((48 - 16 * week - 3 * n, partial(file, sentence.format(thing))))

    def look() -> None:
        runner.drain(["grouping"])
        queue.enqueue("patterns")
        waiting.finish(Q(kind="patterns"))
        upstreams.look()

    return [*steps, (0.015, look)]


def _fix() -> Steps:
    """Play a fix's verdict: reports stop, nobody answers, and the fall alone verifies it."""
    texts = _texts(DEPARTURES, SAILINGS)

    def fix() -> None:
        incident = _gather("ferry-desk", texts, "Gives wrong departure times")
        made = fixes.record_fix(
            actor=_team("ferry-desk"),
            incidents=[incident],
            kind="guardrail",
            description="Times now come from the live timetable, and never from the model.",
        )
        fixes.land_fix(actor=_team("ferry-desk"), fix=made)

    return [
        (
            150,
            partial(_add, "Ferry Desk", "Skerry Ferries", "moonmoth/wick-7b", "Moonmoth Research"),
        ),
        *((104 - 2.3 * n, partial(_file, "ferry-desk", text)) for n, text in enumerate(texts)),
        (48, fix),
        (0.005, partial(tasks.watch_fixes.handler, "")),
    ]


def steps(start: datetime) -> Steps:
    return [*_subgroup(), *_surge(), *_upstream(), *_fix()]
