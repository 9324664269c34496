"""The demo's organisations: a claim to rule on, and a team with a colleague to come."""

from core.accounts import services as accounts
from core.accounts.selectors import actor_for
from core.actors import COMMAND
from core.models import Membership
from core.organisations import claims, invitations
from core.rights import Right


def play() -> None:
    claimant = accounts.add_user(actor=COMMAND, email="doorstep@example.org", name="Dana Okafor")
    claims.claim_organisation(
        actor=actor_for(claimant),
        name="Doorstep Lettings",
        proof="I am the head of compliance. Our staff page names me, and the switchboard "
        "listed there can put you through.",
    )

    larkspur = accounts.ensure_organisation(actor=COMMAND, name="Larkspur Health")
    owner = actor_for(larkspur.memberships.filter(role=Membership.Role.OWNER)[0].user)
    triager = accounts.add_user(actor=COMMAND, email="triager@example.org", name="Tomas Reyes")
    accounts.set_member(
        actor=owner, organisation=larkspur, user=triager, role=Membership.Role.TRIAGER
    )
    invitations.invite(
        actor=owner, organisation=larkspur, email="counsel@example.org", role=Membership.Role.VIEWER
    )
    accounts.create_key(
        actor=owner, organisation=larkspur, name="Release pipeline", scopes=[Right.RELEASE]
    )
