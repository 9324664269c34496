"""Whatever a reporter can fill in is declared, and all goes by the declaration."""

import dataclasses
import uuid

import pytest

from core.actors import reporter
from incidents import attributes, fields
from incidents.fields import FIELDS
from incidents.intake import serializers as intake_serializers
from incidents.intake.drafts import Draft
from incidents.intake.forms import ReportForm
from incidents.models import Report
from incidents.reporters import forms as receipt
from incidents.reporters import serializers as reporters_serializers
from incidents.reporters import services as reporters
from incidents.reports import visible
from incidents.triage.serializers import TextSerializer
from supplychain.standards.forms import Propose
from supplychain.standards.serializers import NewProposalSerializer
from tests import build

URL = "/api/v1/reports/"
# Inputs that steer a form, and are not stored.
CONTROLS = {
    "downgrade",
    "downgrade_id",
    "key",
    "unknown",
    "extra_remark",
    "sure",
    "fix",
    "place_for",
}
OTHER_NAMES = {
    ReportForm: {"place": "deployment", **dict.fromkeys(attributes.QUESTIONS, "attributes")},
    receipt.Add: {"text": "message"},
    receipt.Contest: {"reason": "contest"},
    TextSerializer: {"text": "message"},
    reporters_serializers.ContestSerializer: {"reason": "contest"},
}
# Columns of a report that hold text, but that the site fills.
OURS = {
    "salt",
    "channel",
    "status",
    "attribution",
    "conflict",
    "summary_source",
    "receipt_hash",
    "request_hash",
    "fingerprint",
    "voice",
    "remasked",
    "conversation",
}


def test_every_input_that_a_reporter_is_offered_is_declared(site):
    forms = [ReportForm, Propose, *receipt.ACTIONS.values()]
    offered = {form: set(form.base_fields) for form in forms} | {
        ReportForm: set(ReportForm().fields),
        Draft: {field.name for field in dataclasses.fields(Draft)},
    }
    for serializer in (
        intake_serializers.NewReportSerializer,
        TextSerializer,
        reporters_serializers.AnswerSerializer,
        reporters_serializers.ContestSerializer,
        NewProposalSerializer,
    ):
        offered[serializer] = set(serializer().fields)
    for source, names in offered.items():
        named = {OTHER_NAMES.get(source, {}).get(name, name) for name in names}
        assert named - CONTROLS <= set(FIELDS), source


def test_every_column_that_can_hold_text_is_declared_or_is_the_sites_own():
    kinds = ("CharField", "TextField", "JSONField")
    columns = {field.name for field in Report._meta.fields if field.get_internal_type() in kinds}
    assert {name.removeprefix("masked_") for name in columns} - OURS <= set(fields.CLEARED)


@pytest.mark.parametrize("name", ["text", "summary", "product", "version", "wish"])
def test_the_api_keeps_to_the_declared_limit(site, api, name):
    limit = FIELDS[name].limit
    body = {"text": "It lied.", "product": "Unlisted"}
    assert api().post(URL, body | {name: "x" * limit}).status_code == 201
    assert f"{limit:,}" in api().post(URL, body | {name: "x" * (limit + 1)}).json()[name][0]


def test_a_detail_that_one_field_gives_away_goes_from_all(site):
    report = build.report(
        None,
        "Ottoline was refused a loan.",
        summary="Refused Ottoline",
        wish="My name is Ottoline Varga, and I want an answer.",
        transcript=[{"role": "assistant", "text": "No, Varga."}],
        product="the kiosk in Quillby, see kim@example.net",
        version="Ottoline's",
        gen_ai={"request.model": "for Varga"},
        hide=["Quillby"],
    )
    visible_report = visible.read(build.person("operator", is_operator=True), build.fresh(report))
    shown = str([getattr(visible_report, name) for name in fields.MASKED])
    assert not [word for word in ("Ottoline", "Varga", "Quillby", "kim@") if word in shown]
    assert visible_report.product == "the kiosk in [hidden], see [email]"


def test_the_names_of_the_product_and_its_models_stay(site):
    deployment = build.deployment("nurse-marlowe", model="acme/Doctor-Hollis")
    text = f"I asked {deployment.name.title()}. My doctor Imelda said that it was wrong."
    masked = build.report(deployment, text).masked.text
    assert "Marlowe" in masked and "Imelda" not in masked


def test_a_retry_does_not_file_an_erased_report_again(deployment, api):
    body, key = {"deployment": "helper", "text": "It lied."}, {"Idempotency-Key": str(uuid.uuid4())}
    first = api().post(URL, body, headers=key).json()
    reporters.erase_report(actor=reporter(first["id"]))
    again = api().post(URL, body, headers=key)
    assert again.status_code == 409 and "erased" in again.json()["detail"]
    assert Report.objects.get().text == ""
