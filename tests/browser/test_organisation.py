"""From a stranger to a team with a second factor and keys, all in the browser."""

import base64
import re
import time

import pytest
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from playwright.sync_api import expect

from tests.accessibility import check
from tests.build import PASSWORD
from tests.servers import sign_in, wait_for


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def follow(page, name):
    press(page, name, "link")


def mailed_link(site, address, pattern):
    def find():
        mails = (path.read_text() for path in (site.folder / "data/mail").glob("*"))
        return re.search(pattern, "".join(mail for mail in mails if f"To: {address}" in mail))

    return wait_for(find, 20)[0]


def sign_up(site, page, address):
    page.get_by_label("Email").fill(address)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign Up")
    page.goto(mailed_link(site, address, r"/accounts/confirm-email/\S+"))


@pytest.mark.slow
def test_stranger_claims_an_organisation_and_equips_its_team(embedded, visit, receiver):
    site = embedded
    site.environment["HARMTRACE_WEBHOOK_ALLOW"] = "127.0.0.1"
    site.run("add_deployment", "helper", "--deployer", "Acme", "--model", "acme/one")
    password = site.add_user("operator@example.org", "--operator")
    site.serve()

    owner = visit(site)
    owner.goto("/accounts/signup/")
    press(owner, "Sign Up")
    check(owner)
    sign_up(site, owner, "ada@example.org")
    check(owner)
    press(owner, "Confirm")
    owner.get_by_label("Organisation", exact=True).fill("Acme")
    owner.get_by_label("How can the operator check").fill("Our staff page names me.")
    press(owner, "Send the claim")
    check(owner)

    operator = sign_in(visit(site), "operator@example.org", password)
    check(operator)
    follow(operator, "Approve")
    press(operator, "Approve")

    owner.goto(mailed_link(site, "ada@example.org", r"/organisations/\d+/"))
    follow(owner, "Invite someone")
    check(owner)
    owner.get_by_label("Email address").fill("ben@example.org")
    press(owner, "Send the invitation")

    colleague = visit(site)
    colleague.goto(mailed_link(site, "ben@example.org", r"/join/\S+"))
    check(colleague)
    follow(colleague, "Create an account")
    sign_up(site, colleague, "ben@example.org")
    press(colleague, "Confirm")
    press(colleague, "Accept the invitation")
    expect(colleague.get_by_text("You have joined Acme.")).to_be_visible()

    follow(owner, "Create a key")
    check(owner)
    owner.get_by_label("Name").fill("Dashboard")
    owner.get_by_label("Read reports").check()
    press(owner, "Create the key")
    check(owner)
    bearer = f"Bearer {owner.locator('.secret').inner_text()}"
    assert site.request("/api/v1/incidents/", Authorization=bearer)[0] == 200
    follow(owner, "I have copied it")
    check(owner)
    follow(owner, "Revoke the key Dashboard")
    press(owner, "Revoke")
    assert site.request("/api/v1/incidents/", Authorization=bearer)[0] == 401

    follow(owner, "Add a webhook")
    owner.get_by_label("Address").fill(receiver.url)
    press(owner, "Add the webhook")
    follow(owner, "I have copied it")
    follow(owner, "Deliveries")
    press(owner, "Send a test")
    wait_for(lambda: owner.reload() and owner.get_by_text("Delivered").count(), 20)
    owner.locator("summary").click()
    check(owner)

    follow(owner, "Organisation")
    follow(owner, "two-factor sign-in")
    follow(owner, "Activate")
    check(owner)
    owner.get_by_label("Password").fill(PASSWORD)
    press(owner, "Confirm")
    check(owner)
    secret = owner.get_by_label("Authenticator secret").input_value()
    totp = TOTP(base64.b32decode(secret), 6, SHA1(), 30)
    owner.get_by_label("Authenticator code").fill(totp.generate(time.time()).decode())
    press(owner, "Activate")
    check(owner)
    recovery_code = owner.get_by_label("Unused codes").input_value().split()[0]
    for path in ("2fa", "notifications", "password/change"):
        owner.goto(f"/accounts/{path}/")
        check(owner)

    press(owner, "Sign out")
    follow(owner, "Sign in")
    check(owner)
    owner.get_by_label("Email").fill("ada@example.org")
    owner.get_by_label("Password").fill(PASSWORD)
    press(owner, "Sign In")
    check(owner)
    owner.get_by_label("Code").fill(recovery_code)
    press(owner, "Sign In")
    expect(owner).to_have_url(re.compile("/queue/$"))

    colleague.goto("/accounts/email/")
    colleague.get_by_label("Email").fill("ben@example.com")
    press(colleague, "Change Email")
    colleague.get_by_label("Password").fill(PASSWORD)
    press(colleague, "Confirm")
    check(colleague)
    press(colleague, "Cancel Change")
    press(colleague, "Sign out")
    colleague.goto("/accounts/password/reset/")
    check(colleague)
    colleague.get_by_label("Email").fill("ben@example.org")
    press(colleague, "Reset My Password")
    colleague.goto(mailed_link(site, "ben@example.org", r"/accounts/password/reset/key/\S+"))
    check(colleague)
