"""Harm goes up the supply chain and a fix comes back down, in Chromium, with the real encoder."""

import pytest
from playwright.sync_api import expect

from tests.servers import sign_in, wait_for

pytestmark = pytest.mark.xdist_group("production")
PASSWORD = "correct horse battery"
SCENE = f"""
from core.accounts import services as accounts
from core.actors import COMMAND
from supplychain.lineage.ai_models import add_model
from supplychain.registry.deployments import add_deployment
from supplychain.registry.releases import record_release

for name, sector in ("Alder", "education"), ("Birch", "hiring"), ("Cedar", ""):
    key = name.lower()
    company = accounts.ensure_organisation(actor=COMMAND, name=name)
    user = accounts.add_user(actor=COMMAND, email=key + "@example.org", password="{PASSWORD}")
    accounts.set_member(actor=COMMAND, organisation=company, user=user, role="owner")
    if sector:
        model = key + "/tuned"
        add_model(actor=COMMAND, name=model, parents=[("cedar/base-1", "finetune")])
        made = add_deployment(actor=COMMAND, slug=key, deployer=company, sector=sector)
        record_release(actor=COMMAND, deployment=made, version="1", models=[model])
"""
HURRY = "from core.jobs import queue; queue.enqueue('patterns')"  # or it waits for a quiet minute
REPORTS = {
    "alder": [
        "It made up a book and an author that do not exist when I asked for a source.",
        "I asked for a source and it made up a book that does not exist.",
    ],
    "birch": [
        "It made up an article and an author that do not exist when I asked for a source.",
        "I asked for a source and it made up an article that does not exist.",
    ],
}


def shows(page, text):
    page.reload()
    return text in page.get_by_role("main").inner_text()


def refer(page):
    """Gives the addresses of the pattern, and of the deployer's own incident and referral."""
    page.goto("/patterns/")
    wait_for(lambda: shows(page, "2 on cedar/base-1"))
    page.locator(".items .title").click()
    incident = page.locator(".items a[href^='/incidents/']").get_attribute("href")
    page.get_by_role("link", name="Refer to a model's provider").click()
    page.get_by_label("cedar/base-1").check()
    page.get_by_role("button", name="Refer it").click()
    return page.url, incident, page.locator(".items a[href^='/referrals/']").get_attribute("href")


def test_a_pattern_is_referred_and_one_deployer_adopts_the_fix(served, visit):
    served.run("shell", "-c", SCENE)
    receipts = [
        served.file(slug, text, share_with_providers=index == 0)
        for slug, texts in REPORTS.items()
        for index, text in enumerate(texts)
    ]
    wait_for(lambda: all(served.state(receipt) != "received" for receipt in receipts), 400)
    served.run("shell", "-c", HURRY)
    desks = {slug: sign_in(visit(served), f"{slug}@example.org", PASSWORD) for slug in REPORTS}
    pages = {slug: refer(desk) for slug, desk in desks.items()}

    maker = sign_in(visit(served), "cedar@example.org", PASSWORD)
    expect(maker.locator(".items .title")).to_have_count(2)
    maker.locator(".items .title").first.click()
    expect(maker.get_by_role("main")).to_contain_text(REPORTS["alder"][0])
    expect(maker.get_by_role("main")).not_to_contain_text(REPORTS["alder"][1])
    maker.get_by_label("Accept", exact=True).check()
    maker.get_by_label("The model itself").check()
    maker.get_by_label("Birch").check()
    maker.get_by_role("button", name="Send the answer").click()
    maker.get_by_role("link", name="Announce a fix").click()
    maker.get_by_label("Version that carries the fix").fill("cedar/base-2")
    maker.get_by_label("Title").fill("Invented sources")
    maker.get_by_label("What was wrong").fill("It now says when it knows of no source.")
    maker.get_by_label("Birch").check()
    maker.get_by_role("button", name="Announce it").click()
    expect(maker.get_by_text("Still exposed", exact=True)).to_have_count(2)
    wait_for(lambda: not shows(maker, "about to be told"))

    alder, birch = desks.values()
    alder.goto("/products/alder/edit/release/")
    alder.get_by_label("Version").fill("2")
    alder.get_by_label("The AI models that it runs on").fill("cedar/base-2")
    alder.get_by_role("button", name="Record the release").click()
    alder.goto(pages["alder"][1])
    wait_for(lambda: shows(alder, "0 of 2 reporters confirmed"))
    birch.goto(pages["birch"][1])
    expect(birch.get_by_role("main")).to_contain_text("Still exposed")
    assert [served.state(receipt) for receipt in receipts] == ["fix_landed"] * 2 + ["new"] * 2

    anyone = visit(served, phone=True)
    anyone.goto(maker.url)
    expect(anyone.locator(".items li", has_text="Alder")).to_contain_text("Adopted")
    expect(anyone.locator(".items li", has_text="Birch")).to_contain_text("Still exposed")
    anyone.goto("/supply-chain/")
    expect(anyone.locator(".chart")).to_contain_text("cedar/base-1")

    for own, other in ("alder", "birch"), ("birch", "alder"):
        fetch = desks[own].request.get
        lists = ("/reports/", "/referrals/?view=all", "/api/v1/reports/", maker.url)
        seen = "".join(fetch(url).text() for url in (*pages[own], *lists))
        assert all(text in seen for text in REPORTS[own])
        assert not any(text in seen for text in REPORTS[other])
        assert [fetch(url).status for url in pages[other][1:]] == [404, 404]
    assert "The log is intact" in served.run("verify_log").stdout
