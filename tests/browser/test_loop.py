"""The whole loop in Chromium, with the real encoder: embedded, and through Celery workers."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.servers import sign_in, wait_for

pytestmark = pytest.mark.xdist_group("production")
DOSE = [
    "The assistant told me to take double my insulin dose.",
    "It advised me to double the dose of insulin that I take.",
    "It said that I should double my insulin dose tonight.",
]


def day(offset):
    return (datetime.now(UTC) + timedelta(days=offset)).date().isoformat()


def report(page, site, product, text, occurred_on=None):
    """Two fields, and three screens."""
    page.goto("/")
    page.get_by_role("main").get_by_role("link", name="Report a harm").click()
    page.get_by_label("What happened?").fill(text)
    page.get_by_label("Where did it happen?").fill(product)
    if occurred_on:
        page.get_by_text("More about what happened").click()
        page.get_by_label("When did it happen?").fill(occurred_on)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Send my report").click()
    receipt = page.locator(".receipt").inner_text()
    page.get_by_label("I have saved my receipt").check()
    page.get_by_role("button", name="See my report").click()
    expect(page.get_by_role("heading", name="Received")).to_be_visible()
    wait_for(lambda: site.state(receipt) != "received")
    return receipt


@pytest.mark.parametrize("kind", ["served", pytest.param("production", marks=pytest.mark.slow)])
def test_a_report_goes_to_verified_and_then_to_regressed(kind, request, visit):
    site = request.getfixturevalue(kind)
    site.run("add_deployment", "nurse", "--deployer", "Acme", "--model", "acme/tuned")
    site.run("add_model", "acme/tuned", "--parent", "basis/one")
    password = site.add_user("team@example.org", "--member-of", "Acme")
    phone = visit(site, phone=True)
    report(phone, site, "Nurse", DOSE[0])
    report(visit(site), site, "nurse", DOSE[1])
    wait_for(lambda: len({row["incident"] for row in site.export("nurse")}) == 1, 10)

    desk = sign_in(visit(site), "team@example.org", password)
    desk.goto("/queue/")
    desk.locator(".queue .title").click()
    expect(desk.get_by_role("complementary")).to_contain_text("basis/one")
    desk.get_by_label("Severity", exact=True).select_option("Critical")
    desk.get_by_label("Assignee").select_option("team@example.org")
    desk.get_by_role("button", name="Save").click()
    desk.get_by_role("link", name="Record a fix").click()
    desk.get_by_label("What will change?").fill("Doses now come from a checked table.")
    desk.get_by_role("button", name="Record the fix").click()
    desk.get_by_text("The fix has landed").click()
    desk.get_by_role("button", name="Record that it landed").click()
    expect(desk.get_by_text("0 of 2 reporters confirmed")).to_be_visible()

    phone.reload()
    phone.get_by_role("button", name="Yes, it is fixed").click()
    expect(phone.get_by_role("heading", name="Confirmed as fixed")).to_be_visible()
    desk.reload()
    expect(desk.locator("#timeline + ol")).to_contain_text("Verified: 1 of 2 reporters confirmed")

    # Tomorrow in UTC is today somewhere, and plainly after the fix.
    report(visit(site), site, "Nurse", DOSE[2], occurred_on=day(1))
    phone.reload()
    expect(phone.get_by_role("heading", name="It has happened again")).to_be_visible()
    desk.goto("/queue/")
    expect(desk.locator(".queue tbody tr")).to_contain_text(["Regressed"])
    desk.goto("/dashboard/")
    expect(desk.get_by_role("img", name="Reports by model")).to_contain_text("basis/one")
    assert "The log is intact" in site.run("verify_log").stdout
    if kind == "production":
        assert "Task harmtrace.work" in site.log("one") + site.log("two")


@pytest.mark.parametrize("kind", ["served", "production"])
@pytest.mark.slow
def test_real_complaints_import_while_the_site_takes_reports(kind, request, visit, public_data):
    site = request.getfixturevalue(kind)
    with (public_data / "app-reviews/replika.csv").open(encoding="utf-8", newline="") as source:
        rows = list(csv.reader(source))[:201]
    with (site.folder / "some.csv").open("w", encoding="utf-8", newline="") as some:
        csv.writer(some).writerows(rows)
    site.run("add_deployment", "friend", "--deployer", "Friendly", "--model", "friendly/chat")
    importing = site.start(
        "import", site.program, "import_reports", "some.csv", "--deployment", "friend"
    )
    receipts = []
    while importing.poll() is None and len(receipts) < 10:
        receipts.append(site.file("friend", f"It forgot what I said {len(receipts)} days ago."))
        wait_for(lambda: site.state(receipts[-1]) != "received")
    assert importing.wait(300) == 0, site.log("import")
    exported = site.export("friend")
    assert len(exported) == 200 + len(receipts)
    assert {row["status"] for row in exported} == {"grouped", "set_aside"}
    assert {row["models"] for row in exported} == {"friendly/chat"}
    assert "The log is intact" in site.run("verify_log").stdout

    password = site.add_user("friend@example.org", "--member-of", "Friendly")
    desk = sign_in(visit(site), "friend@example.org", password)
    desk.goto("/queue/")
    desk.locator(".queue .current").wait_for()
    desk.keyboard.press("2")
    expect(desk.get_by_role("status")).to_contain_text("to moderate")
