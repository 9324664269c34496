"""Applying for research access, and losing it."""

import re

from tests import build


def test_a_researcher_applies_is_approved_gets_a_key_and_loses_it(history, operator, browse, api):
    applicant = build.person("applicant")
    client, desk = browse(applicant), browse(operator)
    given = {"affiliation": "A college", "purpose": "To count.", "promise": "on"}
    assert client.post("/research/key/").status_code == 403
    assert client.post("/research/apply/", given).status_code == 302
    assert "is waiting" in client.post("/research/apply/", given).text
    desk.post(
        re.search(r'href="(/research/applications/\d+/approve/)"', desk.get("/inbox/").text)[1]
    )
    script = api(key=re.search(r"ht_[\w-]+", client.post("/research/key/").text)[0])
    assert script.get("/api/v1/explore/funnel/").json()["rows"][0]["incidents"] == 4
    desk.post(f"/research/researchers/{applicant.user.pk}/end/")
    assert script.get("/api/v1/explore/funnel/").status_code == 401
    assert client.get("/api/v1/explore/funnel/").json()["rows"] == []
