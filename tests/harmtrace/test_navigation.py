import re

import pytest

from tests import build


def marked(page):
    main = page.text.partition('<nav aria-label="Main">')[2].partition("</nav>")[0]
    return re.findall(r'aria-current="page">([^<]+)', main)


@pytest.mark.parametrize(
    ("path", "section"),
    [
        ("/jobs/", "Inbox"),
        ("/tray/", "Queue"),
        ("/incidents/{}/", "Queue"),
        ("/accounts/notifications/", "Account"),
        *((path, "Research") for path in ("/catalogue/", "/scorecards/", "/datasets/")),
        ("/research/", "Research"),
    ],
)
def test_the_main_links_mark_the_section_of_a_page(deployment, browse, path, section):
    incident = build.incident(build.report(deployment))
    viewer = build.person("both", is_operator=True, is_researcher=True)
    assert marked(browse(viewer).get(path.format(incident.pk))) == [section]


def test_a_section_has_one_name_for_everyone(team, client, browse):
    researcher = browse(build.person("researcher", is_researcher=True))
    assert marked(client.get("/explore/")) == marked(researcher.get("/explore/")) == ["Research"]
    assert marked(browse(team).get("/queue/")) == marked(researcher.get("/queue/")) == ["Queue"]
