from datetime import timedelta

import pytest

from audit.services import grant_access
from core import clock
from core.accounts.selectors import actor_for
from core.actors import COMMAND
from tests import build


@pytest.fixture
def grant(deployment):
    until = clock.today() + timedelta(days=30)
    user = build.person("auditor").user
    return grant_access(actor=COMMAND, auditor=user, deployment=deployment, until=until)


@pytest.fixture
def auditor(grant):
    return actor_for(grant.auditor)
