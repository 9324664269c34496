"""The invitation form goes by the one rule for an email address."""

from core.actors import COMMAND
from core.organisations.forms import Invite


def test_an_address_that_was_pasted_with_an_invisible_mark_is_invited(deployment):
    form = Invite(COMMAND, deployment.deployer, {"email": "ada@example.org\u200e", "role": "owner"})
    assert form.is_valid()
    form.perform()
    assert deployment.deployer.invitations.get().email == "ada@example.org"
