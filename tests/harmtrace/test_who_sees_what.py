"""Every route, as every role. A route that is not in the table fails the test."""

import os
import pkgutil
from collections import Counter
from importlib import import_module

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from audit.services import grant_access
from core import clock
from core.accounts.selectors import actor_for
from core.actors import COMMAND, reporter
from core.models import ApiKey, Event
from core.organisations.claims import claim_organisation
from core.organisations.invitations import invite
from core.webhooks.services import add_webhook
from incidents.attachments import uploads
from incidents.fixes import services as fixes
from incidents.grouping.selectors import patterns
from incidents.models import Attachment, Correction, Incident
from incidents.publishing import services as publishing
from incidents.reporters import forms as receipt_forms
from incidents.triage import dialogue, report_forms
from incidents.triage import forms as incident_forms
from incidents.triage import services as triage
from tests import build
from tests.harmtrace import routes
from tests.reporting import photo

NAMES = os.environ.get("HARMTRACE_TEST_ROUTES", "").split()
NAMES = NAMES or [module.name for module in pkgutil.iter_modules(routes.__path__)]
TOPICS = [import_module(f"{routes.__name__}.{name}") for name in NAMES]
TABLE = [route for topic in TOPICS for route in topic.TABLE]
INSIDE = {"deployer", "viewer", "auditor", "operator", "key"}
OUTSIDERS = {"public", "rival"}  # not signed in, and signed in for another organisation
# Words that are planted in the site, and the only roles that may ever be shown them.
SECRETS = {
    "Privatewords": INSIDE | {"reporter"},
    "900111": INSIDE | {"reporter"},
    "Sharedwords": INSIDE | {"researcher"},
    "900222": set(),  # its reporter chose the masked text only
    "Rivalwords": {"rival", "operator"},
    "Heldwords": {"operator"},
    "Unroutedwords": {"operator"},
    "Messagewords": INSIDE | {"reporter"},
    "Fixwords": INSIDE | {"reporter"},
    "Titlewords": INSIDE,
    "Notewords": INSIDE,
    "Hookwords": {"deployer", "operator"},
    "Proofwords": {"operator"},
    "contact@example.org": {"reporter"},
    '"ethnicity": "indigenous"': {"reporter"},
}
for topic in TOPICS:
    SECRETS |= getattr(topic, "SECRETS", {})


class World:
    def __init__(self, deployment, team, hook="https://example.org"):
        self.deployment, self.organisation = deployment, deployment.deployer
        rival = build.deployment("rival", "Rival", "rival/tuned")
        self.report = build.report(
            deployment,
            "Privatewords. It forgets all that I tell it. Ring 07700 900111.",
            email="contact@example.org",
            attributes={"ethnicity": "indigenous"},
        )
        self.shared = build.report(
            deployment,
            "Sharedwords. It forgets all that I tell it. Ring 07700 900222.",
            masked_only=True,
            share_with_researchers=True,
            share_with_providers=True,
        )
        self.incident = build.incident(self.report, self.shared)
        build.report(rival, "Rivalwords. It forgets all that I tell it. Ring 07700 900333.")
        build.report(deployment, "Heldwords " + "https://example.org " * 12)
        build.report(None, "Unroutedwords", product="Unlisted")
        files = uploads.clean([photo()])
        dialogue.add_to_report(actor=reporter(self.report.pk), text="Messagewords", files=files)
        triage.triage(actor=team, incident=self.incident, title="Titlewords")
        triage.add_note(actor=team, incident=self.incident, text="Notewords")
        self.fix = fixes.record_fix(
            actor=team, incidents=[self.incident], kind="prompt", description="Fixwords"
        )
        fixes.land_fix(actor=team, fix=self.fix)
        self.published = build.incident(build.report(deployment, "The app crashes on opening."))
        publishing.publish(actor=team, incident=self.published, title="Crashes", summary="It does.")
        build.settle(deployment)
        build.settle(rival)
        self.pattern = patterns(team).get()
        self.file, self.correction = Attachment.objects.get(), Correction.objects.earliest("pk")
        self.release = deployment.releases.get()
        self.model = self.release.ai_models.get()
        self.people = {
            "deployer": team,
            "viewer": build.member(self.organisation, "viewer"),
            "rival": build.member(rival.deployer),
            "provider": build.member(build.organisation("basis")),
            "researcher": build.person("researcher", is_researcher=True),
            "auditor": self.auditor("auditor", days_ago=0),
            "former auditor": self.auditor("former", days_ago=1),
            "operator": build.person("operator", is_operator=True),
        }
        self.secret = build.key(self.organisation, "read")
        self.key, self.member = ApiKey.objects.get(), self.people["viewer"].user.memberships.get()
        owned = {"actor": team, "organisation": self.organisation}
        self.invitation = invite(**owned, email="invited@example.org", role="viewer")
        # A test that runs jobs must give a `hook` on loopback.
        self.webhook, _ = add_webhook(**owned, url=f"{hook}/Hookwords")
        claimant = build.person("claimant")
        self.claim = claim_organisation(actor=claimant, name="Newco", proof="Proofwords")
        self.rival = rival
        self.furnish()

    def furnish(self):
        for topic in TOPICS:
            if hasattr(topic, "furnish"):
                topic.furnish(self)

    def auditor(self, name, days_ago):
        user = build.person(name).user
        with build.days_ago(days_ago):
            grant_access(
                actor=COMMAND, auditor=user, deployment=self.deployment, until=clock.today()
            )
        return actor_for(user)

    def url(self, route):
        return reverse(route.name, args=route.resolve(self)) + route.query.format(world=self)

    def client(self, role):
        receipt = self.report.receipt
        header = {"key": f"Bearer {self.secret}", "reporter": f"Receipt {receipt}"}.get(role)
        client = Client(headers={"Authorization": header} if header else {})
        if role == "reporter":
            client.post("/receipt/", {"receipt": receipt})
        elif role in self.people:
            client.force_login(self.people[role].user)
        return client


def route_names(patterns, namespace=""):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield f"{namespace}{pattern.name}"
        elif pattern.namespace:
            yield from route_names(pattern.url_patterns, f"{pattern.namespace}:")
        else:
            yield from route_names(pattern.url_patterns, namespace)


def test_the_table_knows_every_route_and_every_action():
    assert set(route_names(get_resolver().url_patterns)) == {route.name for route in TABLE}
    for name, module in {
        "incident_action": incident_forms,
        "report_action": report_forms,
        "story_action": receipt_forms,
    }.items():
        assert {route.arguments[-1] for route in TABLE if route.name == name} == set(module.ACTIONS)


def is_refusal(response):
    if response.status_code == 302:
        return response.url.startswith("/accounts/login/") or response.url == "/receipt/"
    return response.status_code in (401, 403, 404)


def test_an_outsider_gets_nothing_from_any_route(deployment, team):
    check_every_route(World(deployment, team), OUTSIDERS)


@pytest.mark.slow
def test_every_route_shows_each_other_role_what_is_theirs_and_no_more(deployment, team):
    check_every_route(World(deployment, team), set(routes.EVERYONE) - OUTSIDERS)


def check_every_route(world, roles):
    faults, shown = [], Counter()
    for role in sorted(roles):
        reader = world.client(role)
        for route in TABLE:
            url = world.url(route)
            for method, allowed in route.methods.items():
                with transaction.atomic():
                    client = reader if method == "get" else world.client(role)  # it may sign out
                    events = Event.objects.count()
                    response = route.request(client, method, url, world)
                    body = response.getvalue().decode(errors="replace")
                    where = f"{method.upper()} {url} as {role}: {response.status_code}"
                    if allowed is not None and is_refusal(response) == (role in allowed):
                        faults.append(where)
                    if allowed is not None and role not in allowed:
                        assert Event.objects.count() == events, where
                        if (
                            role in routes.STRANGERS
                            and route.is_private
                            and response.status_code != 404
                        ):
                            faults.append(f"{where}, not 404")
                    assert response.status_code not in (405, 500), where
                    assert "default-src 'none'" in response["Content-Security-Policy"], where
                    for secret, readers in SECRETS.items():
                        if secret.lower() in body.lower():
                            shown[secret, role] += 1
                            if role not in readers:
                                faults.append(f"{where} shows {secret}")
                    transaction.set_rollback(method != "get")
    assert not faults, "\n".join(faults)
    # The planted words must be findable, or their absence above would prove nothing.
    others = set(routes.EVERYONE) - roles
    unseen = [(s, r) for s, readers in SECRETS.items() for r in readers - others if not shown[s, r]]
    assert not unseen or "loop" not in NAMES
    assert Incident.objects.get(pk=world.incident.pk).state == "fix_landed"
