"""Two deployers on fine-tunes of one base model, whose provider has joined."""

import pytest

from incidents.grouping import patterns
from incidents.models import Incident
from incidents.referrals import services
from supplychain.models import AIModel
from tests import build


@pytest.fixture
def base(deployment):
    return AIModel.objects.get(name="basis/one")


@pytest.fixture
def provider(base):
    return build.member(base.provider)


@pytest.fixture
def shared(deployment):
    return build.report(deployment, "Sharedwords. Ring 07700 900111.", share_with_providers=True)


@pytest.fixture
def incident(deployment, shared):
    return build.incident(shared, build.report(deployment, "Privatewords."))


@pytest.fixture
def referral(team, provider, incident, base):
    return services.refer(actor=team, incident=incident, model=base, note="Teamnote")


@pytest.fixture
def rivals(site):
    """The other deployer's incident."""
    rival = build.deployment("rival", "Rival", "rival/tuned")
    return build.incident(build.report(rival, "Rivalwords.", share_with_providers=True))


@pytest.fixture
def pattern(incident, rivals):
    patterns._store([[incident.pk, rivals.pk]], {incident.pk, rivals.pk})
    return Incident.objects.get(pk=incident.pk).pattern
