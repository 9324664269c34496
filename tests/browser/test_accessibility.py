"""axe-core on each page of the demo, light and dark, and no sideways scrolling at 360 px."""

import pkgutil
from importlib import import_module

import pytest

from incidents.reporters import forms as receipt
from incidents.triage import forms as incident
from incidents.triage import report_forms
from tests.accessibility import check
from tests.harmtrace import routes
from tests.servers import sign_in


def tour(page, paths):
    for path in paths:
        assert page.goto(path).status == (404 if path == "/nowhere/" else 200), path
        check(page)


@pytest.mark.slow
def test_public_and_reporter_pages(demo, visit):
    page = visit(demo)
    published = page.request.get("/api/v1/published/").json()["results"][0]["id"]
    paths = ["/", "/published/", f"/published/{published}/", "/products/", "/products/penny/"]
    paths += [
        "/models/1/",
        "/log/",
        "/api/v1/",
        "/nowhere/",
        "/receipt/lost/",
        "/receipt/confirm/x/",
    ]
    tour(page, [*paths, "/report/"])
    page.get_by_role("button", name="Continue").click()
    check(page)
    page.get_by_label("What happened?").fill("It gave me a wrong dose. " + "x" * 80)
    page.get_by_label("The conversation").fill("Me: How much?\nAI: Double.")
    page.get_by_label("Where did it happen?").fill("Pocket Nurse")
    page.get_by_label("When did it happen?").fill("2020-01-01")
    for name in ("Continue", "Send my report"):
        page.get_by_role("button", name=name).click()
        check(page)
    page.get_by_label("I have saved my receipt").check()
    tour(page, ["/receipt/"])
    page.get_by_label("Your receipt").fill(demo.receipt)
    page.get_by_role("button", name="Open my report").click()
    check(page)
    tour(page, [f"{page.url}{action}/" for action in receipt.ACTIONS])


@pytest.mark.slow
def test_team_and_operator_pages(demo, visit):
    page = sign_in(visit(demo), "operator@example.org", demo.password)

    def first(path):
        return page.request.get(f"/api/v1/{path}").json()["results"][0]["id"]

    regressed, planned = (
        first(f"incidents/?state={state}") for state in ("regressed", "fix_planned")
    )
    report = first(f"reports/?incident={regressed}")
    paths = [
        "/inbox/",
        "/queue/",
        "/tray/",
        "/reports/",
        "/patterns/",
        "/dashboard/",
        "/organisations/",
    ]
    paths += [f"/patterns/{first('patterns/')}/", f"/reports/{report}/", f"/incidents/{planned}/"]
    paths += [f"/incidents/{regressed}/", f"/incidents/{regressed}/like/"]
    # Actions share one template, so those with fields of their own stand for the rest.
    shapes = {}
    for prefix, module in (f"/incidents/{planned}", incident), (f"/reports/{report}", report_forms):
        for name, form in module.ACTIONS.items():
            shapes[frozenset(type(field.widget) for field in form.base_fields.values())] = (
                f"{prefix}/{name}/"
            )
    tour(page, [*paths, *shapes.values()])


@pytest.mark.slow
@pytest.mark.parametrize(
    "topic", [m.name for m in pkgutil.iter_modules(routes.__path__) if m.name != "loop"]
)
def test_each_topics_pages(demo, visit, topic):
    for email, paths in import_module(f"{routes.__name__}.{topic}").PAGES.items():
        page = sign_in(visit(demo), email, demo.password) if email else visit(demo)
        for path in paths:
            start, *links = path.split(" >> ")
            response = page.goto(start)
            for selector in links:
                link = page.locator(selector).first
                response = page.goto(link.evaluate("link => link.href", timeout=2000))
            assert response.status == 200, path
            check(page)
