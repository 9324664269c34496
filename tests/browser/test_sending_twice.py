"""Double clicks, Back and second tabs, against a real server on either database."""

import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.accessibility import check
from tests.servers import Site, new_database, running, sign_in

pytestmark = pytest.mark.slow
KEY = "/organisations/1/key/"
DISCLOSE = "/products/helper/disclosures/edit/"


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def server(request, tmp_path_factory, migrated_sqlite):
    with ExitStack() as stack:
        url = (
            {"DATABASE_URL": stack.enter_context(new_database())}
            if request.param == "postgres"
            else {}
        )
        site = stack.enter_context(running(Site(tmp_path_factory.mktemp("twice"), **url)))
        if url:
            site.run("migrate")
        else:
            site.copy_database(migrated_sqlite)
        site.run("add_deployment", "helper", "--deployer", "Acme", "--model", "acme/one")
        site.password = site.add_user("ada@example.org", "--operator")
        site.serve()
        yield site


@pytest.fixture
def ada(server, visit):
    return lambda **options: sign_in(visit(server, **options), "ada@example.org", server.password)


def fill_key(page, name):
    page.goto(KEY)
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Read reports").check()


def count_keys(page, name):
    return page.request.get("/organisations/1/").text().count(f">{name}<")


def fields_of(page):
    return dict(page.evaluate("[...new FormData(document.querySelector('main form'))]"))


def at_once(page, forms):
    """Send each form to this page's address at the same moment. Gives the answers' texts."""
    url, cookies = page.url, "; ".join(f"{c['name']}={c['value']}" for c in page.context.cookies())

    def send(form):
        request = urllib.request.Request(url, urlencode(form).encode(), {"Cookie": cookies})
        try:
            response = urllib.request.urlopen(request, timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    with ThreadPoolExecutor(len(forms)) as pool:
        return list(pool.map(send, forms))


@pytest.mark.parametrize("has_script", [True, False])
def test_a_double_click_and_back_make_one_key(ada, has_script):
    page, name = ada(java_script_enabled=has_script), f"Script {has_script}"
    fill_key(page, name)
    page.get_by_role("button", name="Create the key").dblclick(delay=5)
    expect(page.locator(".secret")).to_contain_text("ht_", timeout=30_000)
    page.go_back()
    expect(page.get_by_label("Name", exact=True)).to_have_value(name)
    page.get_by_role("button", name="Create the key").click()
    expect(page.get_by_role("heading", name="You have already sent this")).to_be_visible()
    assert count_keys(page, name) == 1
    if has_script:
        check(page)


def test_copies_at_the_same_moment_make_one_key(ada):
    page = ada()
    fill_key(page, "Race")
    answers = at_once(page, [fields_of(page)] * 6)
    assert {status for status, _ in answers} == {200}
    assert count_keys(page, "Race") == 1


def test_edits_at_the_same_moment_are_each_kept_or_handed_back(ada):
    page = ada()
    page.goto(DISCLOSE)
    form = fields_of(page)
    names = [box.get_attribute("name") for box in page.locator("textarea").all()]
    answers = at_once(page, [form | {name: f"Of {name}."} for name in names])
    page.reload()
    saved = fields_of(page)
    assert 200 in {status for status, _ in answers}
    for name, (status, text) in zip(names, answers, strict=True):
        assert f"Of {name}." in (saved[name] if status == 200 else text)


def test_neither_a_second_tab_nor_back_makes_a_restricted_field_public(ada):
    page = ada()
    other = page.context.new_page()

    def save(tab):
        with tab.expect_navigation():
            tab.get_by_role("button", name="Save a new version").click()

    for tab in (page, other):
        tab.goto(DISCLOSE)
    other.locator("main select").last.select_option("auditors")
    save(other)
    page.locator("textarea").first.fill("From the old tab.")
    save(page)
    page.go_back()
    save(page)
    page.goto(DISCLOSE)
    expect(page.locator("main select").last).to_have_value("auditors")
    expect(page.locator("textarea").first).to_have_value("From the old tab.")
