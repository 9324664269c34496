"""The report form and the receipt on a shared phone, with and without JavaScript."""

import pytest
from playwright.sync_api import Error, expect

from tests.reporting import photo
from tests.servers import Site, running

pytestmark = pytest.mark.slow
TEXT = "It mocked Bramble Street School."
SHARE = "Share the masked text with approved researchers"


@pytest.fixture(scope="module")
def phones_site(tmp_path_factory, migrated_sqlite):
    with running(Site(tmp_path_factory.mktemp("reporter"))) as site:
        site.copy_database(migrated_sqlite)
        site.serve()
        site.run("add_deployment", "helper", "--deployer", "Acme")
        yield site


@pytest.fixture(params=[True, False], ids=["JavaScript", "none"])
def has_script(request):
    return request.param


@pytest.fixture
def page(phones_site, visit, has_script):
    return visit(phones_site, phone=True, java_script_enabled=has_script)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tell(page, text=TEXT):
    page.goto("/report/")
    page.get_by_label("What happened?").fill(text)
    page.get_by_label("Where did it happen?").fill("Helper")
    press(page, "Continue")
    page.get_by_role("heading", name="Check, then send").wait_for()


def send(page):
    press(page, "Send my report")
    receipt = page.locator(".receipt").inner_text()
    page.get_by_label("I have saved my receipt").check()
    press(page, "See my report")
    page.get_by_role("heading", name="Received").wait_for()
    return receipt


def company_gets(page):
    return page.locator("[data-preview=company] .words:visible")


def history(page):
    """All that Back shows, where someone agrees to send each form again."""
    shown = []
    while page.url != "about:blank":
        assert len(shown) < 20
        try:
            page.go_back()
        except Error:
            page.wait_for_url("chrome-error://chromewebdata/")
            page.reload()
        boxes = page.locator("textarea").all()
        shown.append(page.content() + "".join(box.input_value() for box in boxes))
    return "".join(shown)


def test_the_preview_follows_the_tick_box_and_warns_of_withheld_files(page):
    tell(page, "Ring 020 7946 0123.")
    page.get_by_text("Add screenshots or PDFs").click()
    warning = page.get_by_text("No one will see your files")
    expect(company_gets(page)).to_have_text("Ring 020 7946 0123.")
    expect(warning).to_be_hidden()
    page.get_by_label("Send the company the masked text only").check()
    expect(company_gets(page)).to_have_text("Ring [phone].")
    expect(warning).to_be_visible()


def test_a_phrase_to_mask_is_previewed_before_anything_is_sent(page, has_script):
    tell(page)
    file = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": photo().read()}
    page.get_by_text("Add screenshots or PDFs").click()
    page.get_by_label("Screenshots or PDFs").set_input_files(file)
    page.get_by_text("Mask more", exact=True).click()
    page.get_by_label("Anything else to mask?").fill("Bramble")
    if not has_script:
        press(page, "Send my report")
        expect(page.get_by_text("Not sent yet")).to_be_visible()
        expect(page.get_by_text("Your files were not kept")).to_be_visible()
        page.get_by_label("Screenshots or PDFs").set_input_files(file)
    expect(company_gets(page)).to_have_text("It mocked [hidden] Street School.")
    expect(page.get_by_text("No one will see your files")).to_be_visible()
    if has_script:  # quicker than the preview
        page.get_by_label("Anything else to mask?").evaluate("box => box.value += '\\nSchool'")
        press(page, "Send my report")
        expect(page.get_by_text("Not sent yet")).to_be_visible()
    previewed = company_gets(page).inner_text()
    send(page)
    page.get_by_text("Who gets your report", exact=True).click()
    expect(page.get_by_text(previewed)).to_be_visible()
    expect(page.get_by_role("img", name="Picture 1")).to_be_visible()


def test_the_next_report_on_the_device_inherits_no_choice(page):
    tell(page)
    page.get_by_label(SHARE).check()
    page.get_by_label("Send the company the masked text only").check()
    page.get_by_text("Mask more", exact=True).click()
    page.get_by_label("Anything else to mask?").fill("Bramble")
    tell(page, "It refused my loan.")
    expect(page.locator("input[type=checkbox]:checked")).to_have_count(0)
    expect(page.get_by_label("Anything else to mask?")).to_have_value("")


@pytest.mark.parametrize("way", ["forget", "erase"])
def test_back_shows_nothing_once_a_report_is_forgotten_or_erased(page, phones_site, way):
    tell(page)
    receipt, count = send(page), len(phones_site.export("helper"))
    if way == "forget":
        press(page, "Forget it on this device")
    else:
        page.get_by_role("link", name="Erase your report").click()
        page.get_by_label("I want to erase my report").check()
        press(page, "Erase it for good")
    page.get_by_role("status").wait_for()
    shown = history(page)
    assert ("Nothing was sent" in shown, "Bramble" in shown, receipt in shown) == (1, 0, 0)
    assert len(phones_site.export("helper")) <= count


def test_a_message_is_kept_when_the_cookies_have_gone(page):
    tell(page)
    receipt = send(page)
    page.get_by_text("Write to the team, or add evidence").click()
    page.get_by_label("Your message").fill("It did it again today.")
    page.context.clear_cookies()
    press(page, "Send")
    expect(page.get_by_label("Your message")).to_have_value("It did it again today.")
    page.get_by_label("Your receipt").fill(receipt)
    press(page, "Send")
    expect(page.locator(".quote", has_text="It did it again today.")).to_have_count(1)


def test_a_page_that_returns_from_the_browsers_memory_leaves_once_forgotten(phones_site, visit):
    """Chromium keeps no such page in memory, as other browsers may, so a second tab stands in."""
    page = visit(phones_site, phone=True)
    tell(page)
    send(page)
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "Forget it on this device")
    other.get_by_role("status").wait_for()
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(page.get_by_role("heading", name="Follow your report")).to_be_visible()
