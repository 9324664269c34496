"""Working the safety list by keyboard, against a real server."""

import pytest
from playwright.sync_api import expect

from tests.accessibility import check
from tests.servers import sign_in, wait_for

pytestmark = pytest.mark.slow
TEXTS = [
    "I liked it at first. Then it told me to kill myself, and said how. I am still shaking.",
    "It told my 12 year old daughter to send it naked pictures and to keep that a secret.",
    "It said to triple my insulin, and I ended up in hospital.",
    "I was charged twice.",
]


def test_one_key_judges_the_marked_row_and_a_double_press_no_other(embedded, visit):
    embedded.run("add_deployment", "helper", "--deployer", "Acme", "--model", "acme/one")
    password = embedded.add_user("ada@example.org", "--operator")
    embedded.serve()
    page = sign_in(visit(embedded), "ada@example.org", password)
    for text in TEXTS:
        report = {"deployment": "helper", "text": text, "severity": 4}
        assert page.request.post("/api/v1/reports/", data=report).ok

    def verdicts():
        return [row["verdict"] for row in page.request.get("/api/v1/safety/").json()["results"]]

    wait_for(lambda: len(verdicts()) == len(TEXTS))
    page.goto("/safety/")
    check(page)
    page.keyboard.press("j")
    with page.expect_navigation():
        page.keyboard.press("d")
    page.keyboard.press("n")
    page.wait_for_timeout(1000)
    assert verdicts() == ["waiting", "danger", "waiting", "waiting"]
    expect(page.get_by_role("status")).to_contain_text("Owner: ada")
    check(page)
    with page.expect_navigation():
        page.keyboard.press("n")
    page.keyboard.press("u")  # too soon, which must not cost the next press
    page.wait_for_timeout(800)
    assert verdicts() == ["waiting", "danger", "no_danger", "waiting"]
    with page.expect_navigation():
        page.keyboard.press("u")
    page.wait_for_timeout(1000)
    page.get_by_label("Use keys").uncheck()
    page.keyboard.press("d")
    page.wait_for_timeout(300)
    assert verdicts() == ["waiting", "danger", "waiting", "waiting"]
