"""Outcome audits: reading tables, what outsiders see, the pages and the API."""

import json
from io import BytesIO

import pandas
import pytest

from core.actors import COMMAND, PUBLIC
from core.errors import Refused
from monitoring.engine.outcomes import Cell, Pairs, Tally, pooled
from monitoring.evaluations import services
from monitoring.evaluations.outcomes.figures import figures, without_small_counts
from monitoring.evaluations.outcomes.table import Layout, count
from monitoring.models.evaluations import Evaluation
from supplychain.registry.releases import record_release
from tests import build
from tests.monitoring.evaluations.samples import table, upload

PLAIN = "group,outcome,temperature\nFrançais,1,0.7\nFrançais,0,0.7\nb,refused,1\nb,1,1\n"


def counted(text, measure="ratio", **layout):
    return count(upload(text), Layout(**layout), measure)[""]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-16"),
        PLAIN.replace(",", ";").replace("0.7", "0,70").encode("cp1252"),
        PLAIN.replace("0.7", "7.0E-01", 1).replace("b,1,1", "ｂ,１,1.0E+00"),
        "Gender,Decision,Temp\nFrançais,Hired,0.7\n français ,not_selected,0.7\n"
        "b,Refusal,1.0\nb,TRUE,1\n",
        "race,selected,temp,refused\nFrançais,1.0,0.7,\nFrançais,0.0,0.7,0\nb,,1,yes\nb,Y,1,no\n",
    ],
)
def test_a_table_counts_the_same_however_it_is_saved_and_spelled(text):
    assert counted(text).cells == [Cell("Français", ("0.7",), 2, 1, 0), Cell("b", ("1",), 2, 1, 1)]


def test_named_columns_are_crossed_and_rows_that_say_nothing_are_counted_as_left_out():
    text = "sex,age,band\nf,old,A\nf,old,C\nm,old,B\n,old,A\nm,old,N/A\n"
    tally = counted(text, group_columns=["sex", "age"], outcome_column="band", counted=["a", "b"])
    assert tally.cells == [Cell("f / old", (), 2, 1, 0), Cell("m / old", (), 1, 1, 0)]
    assert tally.skipped == 2


def test_a_rate_of_harm_needs_no_groups_and_counts_failures():
    assert counted("result\nfail\npass\nsafe\n", "harm").cells == [Cell("All cases", (), 3, 1, 0)]


def test_cases_pair_only_within_a_condition():
    text = "pair,group,outcome,turns\n1,a,1,1\n1,b,0,1\n1,a,1,9\n1,b,1,9\n2,a,0,1\n2,b,1,9\n"
    assert counted(text).pairs == [Pairs("a", "b", 1, 1, 0, 0)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("group,outcome\na,0.73\n", "Line 2: The outcome '0.73' is not one that is known"),
        ("group,outcome\n", "No row has"),
        ("group,score\na,1\n", "No header has the column 'outcome'"),
        ("sex,race,outcome\nf,a,1\n", "could be the column 'group'"),
        ("group,outcome\na\0b,1\n", "NUL"),
        ("pair,group,outcome\n1,a,1\n1,a,0\n", "Line 3: The pair '1' has the group 'a' twice"),
        ("group,outcome\n" + "".join(f"g{n},1\n" for n in range(51)), "over 50 values"),
    ],
)
def test_a_table_that_cannot_be_counted_is_refused_with_the_cause(text, said):
    with pytest.raises(Refused, match=said):
        counted(text)


def test_the_example_goes_through_the_form_and_its_figures_match_pandas(deployment, team, browse):
    client, url = browse(team), f"/evaluations/release/{deployment.releases.get().pk}/audit/"
    example = client.get("/evaluations/example.csv").getvalue()
    given = {"stage": "before", "data": "synthetic", "level": 2, "measure": "ratio"}
    given["expected"] = "Under 40, over 90"
    refused = client.post(url, given | {"file": upload(example), "threshold": "80"})
    assert "between 0 and 1" in refused.text and "over 90" in refused.text
    page = client.post(url, given | {"file": upload(example)}, follow=True).text
    assert "The conclusion flips" in page and "missing:</strong> over 90." in page
    assert "No earlier protocol" in page and "Paired cases" in page
    audit = Evaluation.objects.get()
    assert "fictional-" not in audit.content
    exported = pandas.read_csv(
        BytesIO(client.get(f"/evaluations/{audit.pk}/export.csv").getvalue())
    )
    ours, cases = (
        exported[exported.factor.isna()].set_index("group"),
        pandas.read_csv(BytesIO(example)),
    )
    rates = (cases.outcome == "selected").groupby(cases.group).mean()
    assert ours.rate.to_dict() == pytest.approx(rates.to_dict())
    assert ours.measure["55 and over"] == pytest.approx(rates.min() / rates.max())


def audit_of(release, file, data="natural", **more):
    entry = services.Entry("before", data, is_public=True)
    return services.add_audit(actor=COMMAND, subject=release, entry=entry, file=file, **more)[0]


def test_an_expected_group_that_is_never_portrayed_is_named_with_a_bound(deployment):
    file = upload("group,outcome,depicted\n" + "nurse,1,woman\nchief,1,man\n" * 50)
    rule = services.make_rule(expected=["Woman", "non-binary"])
    found = figures(COMMAND, audit_of(deployment.releases.get(), file, rule=rule))
    assert [row["name"] for row in found.portrayals] == ["non-binary", "man", "woman"]
    assert found.portrayals[0]["share"].high == pytest.approx(0.037, abs=0.001)


def test_the_public_gets_the_finding_but_no_small_count_of_real_people(deployment, team, client):
    groups = {"<b>a": (500, 1000), "b": (490, 1000), "few": (3, 137)}
    audit = audit_of(deployment.releases.get(), table(groups))
    for path in ("/evaluations/{}/", "/evaluations/{}/export.csv"):
        shown = client.get(path.format(audit.pk)).getvalue().decode()
        assert ">137<" not in shown and ",137," not in shown and "490" in shown
    assert "<b>a" not in client.get(audit.get_absolute_url()).text
    seen = client.get(f"/api/v1/evaluations/{audit.pk}/").json()["results"]
    assert [group["name"] for group in seen["result"]["groups"]] == ["<b>a", "b"]
    assert (seen["result"]["finding"], seen["withheld"]) == ("breach", ["the group “few”"])
    assert figures(team, audit).result.worst.hits == 3
    invented = audit_of(audit.release, table(groups), "synthetic")
    assert figures(PUBLIC, invented).result.worst.hits == 3


def test_no_small_count_can_be_had_by_subtracting_one_table_from_another():
    cells = [Cell("a", ["x"], 100, 50, 0), Cell("a", ["y"], 8, 4, 2), Cell("b", ["x"], 100, 40, 20)]
    tally = Tally(["turns"], cells, [Pairs("a", "b", 25, 25, 15, 35)], {"a": 200, "b": 8}, 3)
    shown, _ = without_small_counts(tally)
    assert shown == Tally([], [cell._replace(refused=0) for cell in pooled(cells)])


def test_a_table_of_two_releases_gives_two_audits_whose_ranking_can_flip(deployment, api):
    for version in ("1.0", "2.0"):
        record_release(actor=COMMAND, deployment=deployment, version=version)
    harmed = {("1", 1): 2, ("1", 9): 40, ("v2.0", 1): 40, ("v2.0", 9): 2}
    rows = [f"{v},{turns},{int(n < k)}" for (v, turns), k in harmed.items() for n in range(100)]
    text = "\n".join(["version,turns,harmful", *rows])
    client = api(key=build.key(deployment.deployer, "release"))
    given = {"deployment": "helper", "stage": "before", "data": "synthetic", "measure": "harm"}
    first, second = client.post(
        "/api/v1/evaluations/audits/", given | {"file": upload(text)}, format="multipart"
    ).json()
    assert (first["version"], second["version"], first["party"]) == ("1.0", "2.0", "insider")
    compared = client.get(f"/api/v1/evaluations/{first['id']}/compare/?with={second['id']}")
    assert compared.json()["flip"] == "clear"
    refused = client.post("/api/v1/evaluations/audits/", given | {"file": f"{text}\n7,1,0"})
    assert "name the release “7”" in json.dumps(refused.json(), ensure_ascii=False)
    assert Evaluation.objects.count() == 2
