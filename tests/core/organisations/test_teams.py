"""Claims, invitations, members and keys, and who may touch them."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from core.accounts import services as accounts
from core.accounts.selectors import actor_for, actor_for_key, organisation_named
from core.errors import Conflict, Forbidden, Refused
from core.models import Event, Invitation
from core.organisations import claims, invitations
from core.webhooks.services import add_webhook
from tests import build


@pytest.fixture
def stranger(site):
    return build.person("stranger")


@pytest.fixture
def invite(team, deployment, smtp):
    """Invites an address, and gives the token that reached it."""

    def token_for(email="stranger@example.org", role="triager"):
        invitations.invite(actor=team, organisation=deployment.deployer, email=email, role=role)
        build.run_jobs()
        return re.search(r"/join/(\S+)/", smtp.messages[-1].get_content())[1]

    return token_for


def claim(actor, name="Acme"):
    return claims.claim_organisation(actor=actor, name=name, proof="Ring our switchboard.")


def test_someone_with_no_role_starts_at_the_claim_page(stranger, browse):
    researcher = build.person("researcher", is_researcher=True)
    assert browse(stranger).get(reverse("start")).url == reverse("claim")
    assert browse(researcher).get(reverse("start")).url == reverse("explore")


def test_approved_claim_makes_an_owner_and_mails_them(deployment, stranger, operator, browse, smtp):
    made = claim(stranger, "ACME, Inc.")
    assert "Ring our switchboard." in browse(operator).get(reverse("inbox")).text
    browse(operator).post(reverse("claim_action", args=[made.pk, "approve"]))
    build.run_jobs()
    assert actor_for(stranger.user).may("manage", deployment.deployer_id)
    [mail] = smtp.messages
    assert mail["To"] == "stranger@example.org"
    assert mail["Subject"] == "[HarmTrace] Your claim on Acme was approved"
    with pytest.raises(Conflict):
        claims.rule_on_claim(actor=operator, claim=made, approved=False)


def test_new_organisation_is_listed_only_once_its_claim_is_approved(stranger, operator, smtp):
    claims.rule_on_claim(
        actor=operator,
        claim=claim(stranger, "Newco"),
        approved=False,
        answer="Nobody's heard of you.",
    )
    build.run_jobs()
    assert organisation_named("Newco") is None
    assert "Nobody's heard of you." in smtp.messages[0].get_content()
    claims.rule_on_claim(actor=operator, claim=claim(stranger, "Newco"), approved=True)
    assert organisation_named("Newco").is_claimed


def test_only_the_operator_rules_on_a_claim(stranger, browse):
    made = claim(stranger)
    url = reverse("claim_action", args=[made.pk, "approve"])
    assert browse(stranger).post(url).status_code == 404
    with pytest.raises(Forbidden):
        claims.rule_on_claim(actor=stranger, claim=made, approved=True)


def test_claims_that_are_taken_repeated_or_too_many_are_refused(team, stranger):
    for name in ("One", "Two", "Three"):
        claim(stranger, name)
    for name, reason in {
        "Acme": "invite you",
        "one": "is waiting",
        "Four": "3",
        "?": "name",
    }.items():
        with pytest.raises(Refused, match=reason):
            claim(stranger, name)


def test_claimant_sees_no_other_claim(stranger, browse):
    claim(build.person("rival"), "Secret Venture")
    assert "Secret Venture" not in browse(stranger).get(reverse("claim")).text


def test_invitation_works_once_and_only_for_its_address(invite, stranger, browse):
    token = invite("Stranger@Example.org")
    url = reverse("invitation", args=[token])
    assert Client().post(url).status_code == 400
    assert browse(build.person("other")).post(url).status_code == 400
    assert browse(stranger).get(url).status_code == 200
    assert not stranger.user.memberships.exists()
    assert browse(stranger).post(url).status_code == 302
    assert stranger.user.memberships.get().role == "triager"
    assert browse(stranger).post(url).status_code == 404
    assert token not in str(list(Invitation.objects.values()))
    assert "stranger" not in str(list(Event.objects.values()))


def test_expired_replaced_or_revoked_invitation_cannot_be_accepted(invite, team, stranger):
    with build.days_ago(8):
        expired = invite()
    replaced, revoked = invite(), invite()
    invitations.revoke_invitation(actor=team, invitation=Invitation.objects.latest("pk"))
    for token in (expired, replaced, revoked):
        with pytest.raises(Conflict):
            invitations.accept_invitation(actor=stranger, token=token)


def test_last_owner_can_be_neither_demoted_nor_removed(team, deployment, browse):
    client, membership = browse(team), team.user.memberships.get()
    role, remove = (reverse("member_action", args=[membership.pk, a]) for a in ("role", "remove"))
    assert client.post(role, {"role": "viewer"}).status_code == 409
    assert client.post(remove).status_code == 409
    heir = build.member(deployment.deployer, "viewer").user
    client.post(
        reverse("member_action", args=[heir.memberships.get().pk, "role"]), {"role": "owner"}
    )
    assert client.post(remove).url == reverse("start")
    assert client.get(reverse("organisation", args=[deployment.deployer_id])).status_code == 404


def test_key_is_shown_once_and_stops_working_when_revoked(team, deployment, browse):
    client, pk = browse(team), deployment.deployer_id
    made = client.post(
        reverse("organisation_action", args=[pk, "key"]), {"name": "CI", "scopes": "read"}
    )
    secret = re.search(r"ht_[\w-]{43}", made.text)[0]
    assert actor_for_key(secret).rights == {pk: {"read"}}
    assert secret not in client.get(reverse("organisation", args=[pk])).text
    client.post(reverse("key_action", args=[deployment.deployer.api_keys.get().pk, "revoke"]))
    assert actor_for_key(secret) is None


def test_members_read_only_owners_change_and_outsiders_find_nothing(
    team, deployment, operator, browse, invite, receiver
):
    acme = deployment.deployer
    invite()
    key, _ = accounts.create_key(actor=team, organisation=acme, name="CI", scopes=["read"])
    hook, _ = add_webhook(actor=team, organisation=acme, url=receiver.url)
    pages = [reverse("organisation", args=[acme.pk]), hook.get_absolute_url()]
    changes = [
        reverse(f"{part}_action", args=[target.pk, action])
        for part, target, actions in [
            ("organisation", acme, ["invite", "key", "webhook"]),
            ("member", acme.memberships.get(), ["role", "remove"]),
            ("invitation", acme.invitations.get(), ["revoke"]),
            ("key", key, ["revoke"]),
            ("webhook", hook, ["test", "enable", "remove"]),
        ]
        for action in actions
    ]
    for actor, reading, changing in [
        (build.member(acme, "triager"), 200, 403),
        (build.member(acme, "viewer"), 200, 403),
        (build.member(build.organisation("Rival")), 404, 404),
        (build.person("researcher", is_researcher=True), 404, 404),
    ]:
        client = browse(actor)
        assert {client.get(url).status_code for url in pages} == {reading}
        assert {client.post(url).status_code for url in changes} == {changing}
        assert not any("hush" in client.get(url).text for url in pages)
    for client in (browse(team), browse(operator)):
        assert {client.get(url).status_code for url in pages + changes} == {200}
    assert {Client().get(url).status_code for url in pages + changes} == {302}
