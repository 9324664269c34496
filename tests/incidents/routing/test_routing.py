"""A report goes only where its reporter or the operator sent it, and takes no one else's words."""

import pytest
from django.utils.text import slugify

from core.accounts.events import ORGANISATION_ADDED
from core.actors import COMMAND, reporter
from core.errors import Conflict
from core.jobs import queue
from core.log import events
from core.models import Alias, Organisation
from core.organisations.merging import doubts
from incidents.models import Attachment, Report
from incidents.reporters import services as reporters
from incidents.reports.events import REPORT_ROUTED
from incidents.routing import services as routing
from incidents.triage import dialogue
from supplychain.models import Deployment
from supplychain.registry.deployments import add_deployment
from tests import build
from tests.reporting import dump, photo, send


def product(name, deployer, slug=None):
    company = build.organisation(deployer)
    return add_deployment(actor=COMMAND, slug=slug or slugify(name), name=name, deployer=company)


def routed_by_0_1_0(operator, report, deployment=None):
    """With no deployment, it takes the name that the form offered."""
    deployment = deployment or add_deployment(
        actor=operator,
        slug=slugify(report.product)[:80],
        name=report.product,
        deployer=build.organisation("Newco"),
    )
    report.deployment = deployment
    events.save(operator, REPORT_ROUTED, report, "route", data={"deployment": deployment.pk})
    return deployment


def mend():
    for _ in range(2):
        queue.kinds["mend_routing"].handler("")


@pytest.mark.parametrize(
    ("listed", "typed", "is_same"),
    [
        ("C++ Tutor", "C# Tutor", False),
        ("C++ Tutor", "c tutor", False),
        ("Tutor 1.5", "Tutor 15", False),
        (".NET Tutor", "Net Tutor", False),
        ("Penny", "Penny Co", False),
        ("Pal ♥", "Pal ★", False),
        ("C++ Tutor", "c++ tutor.", True),
        ("Café Owl™", "cafe-owl", True),
        ("🦉", "🦉", True),
    ],
)
def test_only_a_product_that_was_named_is_preselected(
    site, client, operator, browse, listed, typed, is_same
):
    made = product(listed, "Acme", slugify(listed) or "owl")
    chosen = send(client, "check", product=typed).context["form"]["place"].value()
    assert chosen == (f"deployment:{made.pk}" if is_same else "unlisted")
    form = browse(operator).get(f"/reports/{build.report(None, product=typed).pk}/route/")
    assert form.context["form"]["deployment"].value() == (made.pk if is_same else None)


def test_neither_a_namesake_nor_a_doubt_is_settled_by_guessing(site, client):
    product("Penny", "Marrow Bank")
    send(client, product="Penny", unknown="on")
    product("Coin", "Penny Ltd")
    send(client, product="Penny")
    assert [report.deployment for report in Report.objects.all()] == [None, None]


def test_a_choice_made_for_one_name_is_dropped_when_the_name_changes(deployment, client):
    linked = client.get("/report/?deployment=helper").context["form"]
    carried = {field.name: field.value() for field in linked.carried_back()}
    for change, place in [
        ({"product": "Helper"}, f"deployment:{deployment.pk}"),
        ({"product": "Helper Pro"}, "unlisted"),
        ({"product": "Helper", "unknown": "on"}, "unlisted"),
    ]:
        assert send(client, "check", **carried, **change).context["form"]["place"].value() == place


@pytest.mark.parametrize(
    ("listed", "name", "deployer"),
    [
        (("C++ Tutor", "Acme"), "C# Tutor", "Acme"),
        (("Tutor 中文", "Acme"), "Tutor 日本語", "Acme"),
        (("Penny", "Marrow Bank"), "Penny", "Other Bank"),
        (("Tutor", "C++ Labs"), "Tutor", "C# Labs"),
    ],
)
def test_a_new_product_is_never_taken_for_one_with_the_same_slug(
    site, operator, browse, listed, name, deployer
):
    other, reports = product(*listed), [build.report(None, product=name) for _ in range(2)]
    for report in reports:
        browse(operator).post(f"/reports/{report.pk}/route/", {"name": name, "deployer": deployer})
    [made] = {build.fresh(report).deployment for report in reports}
    assert (made != other, made.name, made.deployer.name) == (True, name, deployer)


def test_a_slug_does_not_answer_for_another_product_of_its_company(site):
    first = product("C++ Tutor", "Acme")
    assert product("c++ tutor", "Acme") == first
    with pytest.raises(Conflict, match="slug of its own"):
        product("C# Tutor", "Acme")


def test_a_stored_organisation_gets_its_signs_back(site, operator):
    stored = Organisation.objects.create(name="C++ Labs", slug="c-labs")
    alias = Alias.objects.create(organisation=stored, key="clabs")
    events.record(COMMAND, ORGANISATION_ADDED, created=[stored, alias])
    mend()
    assert build.organisation("c++ labs, Inc.") == stored != build.organisation("C Labs")
    assert len(doubts(operator)) == 1


def test_the_reporters_words_are_never_offered_or_taken_as_a_public_name(site, operator, browse):
    where = "Parkwise at Golden Lotus, ana@example.org"
    report = build.report(None, product=where, hide=["Golden Lotus"])
    desk, url = browse(operator), f"/reports/{report.pk}/route/"
    page = desk.get(url)
    assert not page.context["form"]["name"].value()
    assert ("Parkwise at" in page.text, "Lotus" in page.text) == (True, False)
    for name, deployer in (where, "Newco"), ("Parkwise", "Golden Lotus Ltd"):
        assert "Anyone can read this" in desk.post(url, {"name": name, "deployer": deployer}).text
    assert not Deployment.objects.exists()


def test_names_that_were_made_from_reports_are_replaced_or_flagged(site, operator, browse):
    typed = ["Chat ana@example.org", "Xylophone bot", "Parkwise", "Lotus desk"]
    reports = [build.report(None, product=where) for where in typed]
    made = [routed_by_0_1_0(operator, report) for report in reports]
    reporters.erase_report(actor=reporter(reports[3].pk))
    mend()
    assert "ana" not in build.fresh(made[0]).name + build.fresh(made[0]).slug
    desk = browse(operator)
    assert desk.get("/inbox/").text.count("/check/") == 4

    desk.post(f"/reports/{reports[2].pk}/check/", {"name": "Parkwise"})
    desk.post(f"/reports/{reports[3].pk}/check/", {"name": "Front desk"})
    for report in reports[1:3]:
        reporters.erase_report(actor=reporter(report.pk))
    build.run_jobs()
    mend()
    assert desk.get("/inbox/").text.count("/check/") == 2
    assert [word in dump().lower() for word in ("xylophone", "lotus", "parkwise")] == [0, 0, 1]


def test_a_stored_report_under_the_wrong_namesake_is_flagged(site, operator, browse):
    report = build.report(None, product="C# Tutor")
    wrong = product("C++ Tutor", "Acme")
    for item in report, build.report(None, product="c++ tutor"):
        routed_by_0_1_0(operator, item, wrong)
    mend()
    desk = browse(operator)
    assert desk.get("/inbox/").text.count("names another product") == 1
    desk.post(f"/reports/{report.pk}/route/", {"name": "C# Tutor", "deployer": "Acme"})
    assert "names another product" not in desk.get("/inbox/").text


@pytest.mark.parametrize("is_stored", [False, True], ids=["today", "by 0.1.0"])
@pytest.mark.parametrize("where", ["helper", ""])
def test_the_next_company_reads_nothing_of_the_talk_with_the_first(
    deployment, client, team, operator, browse, api, where, is_stored
):
    def route(to):
        if is_stored:
            return routed_by_0_1_0(operator, build.fresh(report), to)
        return routing.route_report(actor=operator, report=report, deployment=to)

    def read_by(actor):
        desk = browse(actor)
        page = desk.get(report.get_absolute_url()).text
        files = Attachment.objects.all()
        opens = [desk.get(f"/reports/{report.pk}/files/{f.pk}/").status_code == 200 for f in files]
        return [word for word in words if word in page], opens

    words = ["To the operator", "To Acme", "From Acme", "Refund by Acme", "To Rival"]
    send(client, product=where, unknown="" if where else "on", files=photo())
    report, rival = Report.objects.get(), product("Parkwise", "Rival")
    if not where:
        dialogue.add_to_report(actor=reporter(report.pk), text=words[0])
        route(deployment)
    common = [] if where else words[:1]
    client.post(f"/receipt/{report.pk}/add/", {"text": words[1], "files": photo()})
    dialogue.reply(actor=team, report=build.fresh(report), text=words[2])
    dialogue.record_remedy(
        actor=team, report=build.fresh(report), kind="refund", description=words[3]
    )
    route(rival)
    client.post(f"/receipt/{report.pk}/add/", {"text": words[4]})

    assert read_by(build.member(rival.deployer)) == ([*common, words[4]], [True, False])
    server = api(key=build.key(rival.deployer, "read"))
    for path in f"reports/{report.pk}", "remedies":
        told = server.get(f"/api/v1/{path}/")
        assert (told.status_code, "Acme" in told.text) == (200, False)
    own = client.get(f"/receipt/{report.pk}/").text
    assert all(word in own for word in [*words[1:], "went to another company first"])
    if not is_stored:
        route(product("Other helper", "Acme"))
        assert read_by(team) == ([*common, *words[1:4]], [True, True])


def test_an_unread_message_to_the_first_company_does_not_call_the_second(deployment, operator):
    report = build.report(deployment)
    dialogue.add_to_report(actor=reporter(report.pk), text="Any news?")
    moved = routing.route_report(actor=operator, report=report, deployment=product("P", "Rival"))
    assert build.incident(moved).attention == ""
