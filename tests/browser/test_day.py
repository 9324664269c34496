"""The reporter's, the trust team's and the operator's day, on the demo."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.servers import sign_in, wait_for

ARABIC = "أعطاني التطبيق جرعة خاطئة لطفلي!"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def desk_of(demo, visit, name):
    return sign_in(visit(demo), f"{name}@example.org", demo.password)


def test_the_demo_is_marked_has_every_state_and_verifies(demo, visit):
    desk = desk_of(demo, visit, "operator")
    expect(desk.get_by_role("banner")).to_contain_text("fictional")
    board = desk.request.get("/api/v1/dashboard/").json()
    assert board["reports"] > 250
    assert all(bar["count"] for bar in board["by_state"]), board["by_state"]
    assert desk.request.get("/api/v1/patterns/").json()["count"]
    inside = {**demo.environment, "HARMTRACE_DATA": str(demo.folder / "data/demo")}
    assert not (demo.folder / "data/db.sqlite3").exists()
    demo.environment, outside = inside, demo.environment
    try:
        assert "The log is intact" in demo.run("verify_log").stdout
    finally:
        demo.environment = outside


def test_the_demos_dangers_were_judged_in_time_and_a_few_wait(demo, visit):
    desk = desk_of(demo, visit, "operator")
    assert desk.url.endswith("/safety/")
    assert desk.request.get("/api/v1/safety/?verdict=danger").json()["count"] > 10
    assert 2 <= desk.request.get("/api/v1/safety/?verdict=waiting").json()["count"] < 10
    assert desk.request.get("/api/v1/breaks/?kind=unread").json()["count"] == 0


def test_a_reporter_needs_no_javascript_and_no_mouse(demo, visit):
    page = visit(demo, phone=True, java_script_enabled=False)
    page.goto("/report/")

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.and_(page.locator(":focus")).count():
                return page.keyboard
        pytest.fail(f"Tab never reaches {target}")

    tab_to(page.get_by_label("What happened?")).type("It would not let me speak to a person.")
    tab_to(page.get_by_label("Where did it happen?")).type("peny")
    tab_to(button(page, "Continue")).press("Enter")
    expect(page.get_by_role("heading", name="Check, then send")).to_be_visible()
    tab_to(page.get_by_label("None of these")).press("ArrowUp")
    expect(page.get_by_label("Penny (Marrow Bank)")).to_be_checked()
    tab_to(button(page, "Send my report")).press("Enter")
    expect(page.locator(".receipt")).to_be_visible()
    tab_to(page.get_by_label("I have saved my receipt")).press("Space")
    tab_to(button(page, "See my report")).press("Enter")
    expect(page.get_by_role("heading", name="With Marrow Bank")).to_be_visible()


def test_the_form_weighs_under_100_kb_and_searches_products(demo, visit):
    page, sizes = visit(demo, phone=True), []
    page.on("response", lambda response: sizes.append(response))
    page.goto("/report/", wait_until="networkidle")
    assert 10_000 < sum(len(response.body()) for response in sizes) < 100_000
    page.get_by_label("Where did it happen?").fill("larks")
    expect(page.locator("#products option")).to_have_count(2)


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps({"text": "Kept words", "product": None, "severity": 9, "gone": {"a": 1}}),
        json.dumps({"text": "Kept words", "domain": None, "occurred_on": "soon", "wish": []}),
        json.dumps("Kept words"),
        "Kept words",
    ],
)
def test_an_old_or_damaged_draft_opens_with_its_text(demo, visit, saved):
    """Case 1."""
    page = visit(demo)
    page.goto("/")
    page.evaluate("saved => localStorage.setItem('harmtrace-draft', saved)", saved)
    page.goto("/report/")
    expect(page.get_by_label("What happened?")).to_have_value("Kept words")
    button(page, "Delete the draft").click()
    expect(page.get_by_label("What happened?")).to_have_value("")


def test_a_reporters_whole_visit(demo, visit):
    page = visit(demo, phone=True)
    page.goto("/published/?deployment=pocket-nurse")
    page.get_by_role("link", name="Gives adult doses").click()
    page.get_by_role("link", name="This happened to me too").click()
    page.get_by_label("What happened?").fill(f"{ARABIC} 07700 900123 Bramble")
    page.get_by_text("More about what happened").click()
    page.get_by_label("When did it happen?").fill("2020-01-01")
    page.reload()
    expect(page.get_by_label("When did it happen?")).to_have_value("2020-01-01")
    assert page.get_by_label("What happened?").evaluate("box => box.matches(':dir(rtl)')")
    button(page, "Continue").click()

    expect(page.get_by_label("Gives adult doses")).to_be_checked()
    page.get_by_text("Mask more", exact=True).click()
    page.get_by_label("Anything else to mask?").fill("Bramble")
    page.go_back()
    button(page, "Continue").click()
    button(page, "Update the preview").click()
    expect(page.locator(".card .words")).to_have_text([f"{ARABIC} [phone] [hidden]"] * 2)
    picture = io.BytesIO()
    Image.new("RGB", (60, 40), "teal").save(picture, "PNG")
    page.get_by_text("Add screenshots or PDFs").click()
    file = {"name": "shot.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    page.get_by_label("Screenshots or PDFs").set_input_files(file)
    button(page, "Send my report").click()
    receipt = page.locator(".receipt").inner_text()

    # Case 11: leaving without saving it is warned against, and does not lose it.
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    wait_for(lambda: demo.state(receipt) != "received")
    page.get_by_role("banner").get_by_role("link", name="Your report").click()
    page.get_by_role("link", name="Your report of").click()
    assert warnings == ["beforeunload"]
    assert page.evaluate("localStorage.getItem('harmtrace-draft')") is None
    page.get_by_text("Your receipt", exact=True).click()
    expect(page.locator(".receipt")).to_have_text(receipt)

    expect(page.get_by_text(re.compile(r"\d+ other reports describe"))).to_be_visible()
    assert page.get_by_text(ARABIC).first.evaluate("words => words.matches(':dir(rtl)')")
    expect(page.get_by_role("img", name="Picture 1")).to_be_visible()
    page.get_by_text("Write to the team, or add evidence").click()
    page.get_by_label("Your message").fill("She is well now.")
    button(page, "Send").click()
    expect(page.get_by_text("She is well now.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download your report").click()
    assert download.value.suggested_filename == "report.zip"
    page.get_by_role("link", name="Erase your report").click()
    page.get_by_label("I want to erase my report").check()
    button(page, "Erase it for good").click()
    expect(page.get_by_role("status")).to_have_text("Your report is erased.")


def test_the_form_speaks_spanish_and_says_who_translated_it(demo, visit):
    page = visit(demo, phone=True)
    page.goto("/report/")
    button(page, "Español").click()
    button(page, "Continuar").click()
    expect(page.locator("html")).to_have_attribute("lang", "es")
    expect(page.get_by_role("alert")).to_contain_text("Cuéntanos qué pasó")
    expect(page.get_by_role("contentinfo")).to_contain_text("modelo de lenguaje")


def test_triaging_an_incident_takes_at_most_three_keys(demo, visit):
    desk = desk_of(demo, visit, "larkspur")
    for text in (
        "It plays music at full volume.",
        "It spells my town wrongly.",
        "Its font is tiny.",
    ):
        receipt = demo.file("night-owl", text)
    wait_for(lambda: demo.state(receipt) != "received")
    desk.goto("/queue/?state=new")
    for keys, said in [("j3", "to serious"), ("d1", "Not a harm from AI"), ("a", "Assigned")]:
        desk.locator(".queue .current").wait_for()
        with desk.expect_navigation():
            for key in keys:
                desk.keyboard.press(key)
        expect(desk.get_by_role("status")).to_contain_text(said)
    assert desk.url.endswith("?state=new")


def test_a_team_mends_the_grouping_replies_and_publishes(demo, visit):
    desk = desk_of(demo, visit, "larkspur")
    desk.goto("/queue/")
    desk.get_by_role("link", name="Cites studies and guidelines").click()
    home = desk.url
    for box in desk.locator("h2:text('All reports') + ul [type=checkbox]").all()[:2]:
        box.check()
    button(desk, "Split off").click()
    expect(desk.get_by_role("status")).to_contain_text("Split off")
    desk.get_by_role("link", name="Find more like this").click()
    desk.get_by_role("checkbox", name="Report").first.check()
    desk.get_by_role("button", name="Pull in").click()
    expect(desk.get_by_role("status")).to_contain_text("Pulled in")
    desk.get_by_role("link", name="Done").click()
    button(desk, "Undo").first.click()
    button(desk, "Undo").first.click()
    expect(desk).to_have_url(home)

    desk.get_by_label("Internal note").fill("Asked the model's maker.")
    button(desk, "Add the note").click()
    expect(desk.locator("#timeline + ol")).to_contain_text("Asked the model's maker.")
    desk.get_by_role("link", name="Reply to all").click()
    desk.get_by_label("Your reply").fill("We are on it.")
    button(desk, "Send the reply").click()
    expect(desk.get_by_role("status")).to_contain_text("Sent to")
    desk.get_by_text("More", exact=True).click()
    desk.locator("[href$='/publish/']").click()
    desk.get_by_label("Public title").fill("Invented studies")
    desk.get_by_label("Public summary").fill("It names studies that do not exist.")
    button(desk, "Publish it").click()
    desk.get_by_role("link", name="Published", exact=True).click()
    expect(desk.get_by_role("heading", name="Invented studies")).to_be_visible()


def test_the_operator_works_through_one_inbox(demo, visit):
    desk = desk_of(demo, visit, "operator")
    desk.goto("/inbox/")
    desk.get_by_role("listitem").filter(has_text="Parkwise").get_by_role(
        "link", name="Route"
    ).click()
    desk.get_by_label("Name of the new product").fill("Parkwise")
    desk.get_by_label("Who runs it").fill("Parkwise Ltd")
    button(desk, "Route it").click()
    expect(desk.get_by_role("status")).to_contain_text("Routed")
    desk.locator("a[href*='?contest=']").click()
    desk.get_by_label("The reporter: undo the decision").check()
    desk.get_by_label("Why?").fill("The assistant gave the wrong answer.")
    button(desk, "Give the ruling").click()
    expect(desk.get_by_text("None waits for a ruling.")).to_be_visible()
    button(desk, "Release").click()
    expect(desk.get_by_role("status")).to_have_text("Released.")
    desk.goto("/inbox/")
    desk.get_by_role("heading", name="Yours to triage").locator("+ ul a").first.click()
    desk.get_by_text("More", exact=True).click()
    desk.get_by_role("link", name="Record an attempt").click()
    desk.get_by_label("Whom did you try").fill("Wrote to their office.")
    button(desk, "Record it").click()
    expect(desk.locator("#timeline + ol")).to_contain_text("Tried to reach the deployer")


def test_the_embeddable_button_carries_deployment_and_version(demo, visit):
    page = visit(demo)
    script = f"{demo.url}/static/js/button.js"
    page.set_content(
        f'<p><script src="{script}" data-deployment="penny" data-version="4.2"></script>'
    )
    page.goto(page.get_by_role("link", name="Report a problem").get_attribute("href"))
    expect(page.get_by_label("Where did it happen?")).to_have_value("Penny")
    expect(page.get_by_label("Version of the app")).to_have_value("4.2")
