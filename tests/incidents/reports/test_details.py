"""Each declared detail is asked, masked, shown and erased with no code of its own."""

import pytest

from core.actors import reporter
from incidents.fields import DETAILS, FIELDS
from incidents.intake.forms import ReportForm
from incidents.models import Report
from incidents.reporters.services import erase_report
from tests import build

pytestmark = pytest.mark.parametrize("name", DETAILS)


def test_the_form_asks_it_and_opens_its_fold_once_it_is_filled_in(site, client, name):
    assert f'name="{name}"' in client.get("/report/").text
    form = ReportForm({"text": "It lied.", "unknown": "on", name: "Blue 7"})
    assert form.is_valid() and form.has_details()
    assert getattr(form.draft(), name) == "Blue 7"


def test_it_is_taken_masked_shown_and_erased(deployment, team, api, browse, client, name):
    said, masked = "Blue 7 of ada@example.org", "Blue 7 of [email]"
    body = {"text": "It lied.", "deployment": deployment.slug, "masked_only": True, name: said}
    sent = api().post("/api/v1/reports/", body).json()
    build.finish_masking()
    report = Report.objects.get()

    reader = api(key=build.key(deployment.deployer, "read"))
    assert reader.get(f"/api/v1/reports/{report.pk}/").json()[name] == masked
    page = browse(team).get(report.get_absolute_url()).text
    assert str(FIELDS[name].label) in page and masked in page and said not in page

    own = client.get("/api/v1/receipt/", headers={"Authorization": f"Receipt {sent['receipt']}"})
    assert own.json()[name] == said
    assert said in client.post("/receipt/", {"receipt": sent["receipt"]}, follow=True).text

    erase_report(actor=reporter(report.pk))
    assert getattr(Report.objects.get(), name) == ""
