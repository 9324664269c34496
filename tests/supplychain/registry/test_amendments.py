"""Correcting and withdrawing releases and models, with both sides of each kept in public."""

import pytest

from core.actors import COMMAND
from supplychain.landscape.concentration import landscape
from supplychain.lineage import ai_models, services
from supplychain.lineage.selectors import model_named
from tests import build
from tests.shipping import Product, day


@pytest.fixture
def product(site):
    return Product()


@pytest.fixture
def owner(product, browse):
    return browse(build.member(product.deployer))


def test_a_corrected_version_moves_its_reports_and_stays_on_show(product, owner, client):
    url = f"/releases/{product.ship('2.1', 100, 'basis/one')['id']}/"
    product.ship("3", 50)
    named, other = product.file("2.10", 70), product.file("2.1", 70)
    assert owner.post(f"{url}edit/version/", {"version": "v3.0"}).status_code == 409
    owner.post(f"{url}edit/version/", {"version": "2.10", "reason": "Excel cut it."})
    build.run_jobs()
    assert (product.trace(named)[0], product.trace(other)[0]) == ("2.10", None)
    page = client.get(url).text
    assert "Before: 2.1<" in page and "Excel cut it." in page


def test_models_are_changed_redated_and_corrected_on_the_page(product, owner, client):
    url = f"/releases/{product.ship('1', 100, 'basis/one')['id']}/"
    report = product.file("1", 30)

    def traced_after(action, **given):
        assert owner.post(f"{url}edit/{action}/", given).status_code == 302
        build.run_jobs()
        return product.trace(report)[1]

    assert traced_after("change", models="basis/two", since=day(50)) == ["basis/two"]
    assert [share.root.name for share in landscape().overall.shares] == ["basis/two"]
    assert "Does not run it now" in client.get(model_named("basis/one").get_absolute_url()).text
    assert traced_after("dates", starts_on=day(100), model_changed_on=day(20)) == ["basis/one"]
    assert traced_after("models", models="basis/three", reason="A slip.") == ["basis/three"]
    assert f"Before: basis/one; then basis/two, from {day(20)}" in client.get(url).text


def test_a_model_that_its_provider_confirmed_cannot_be_corrected_away(product):
    path = f"releases/{product.ship('1', 100, 'basis/one')['id']}/"
    use = product.deployment.releases.get().uses.get()
    product.call("patch", path, 400, models=["basis/two"], version="7")
    services.confirm_link(actor=build.member(use.ai_model.provider), link=use)
    product.call("patch", path, 409, models=["basis/two"], reason="A slip.")
    product.call("post", f"{path}withdraw/", 409, reason="A slip.")
    shown = product.call("get", path)
    assert (shown["version"], shown["models"], shown["amendments"]) == ("1", ["basis/one"], [])


def test_a_withdrawn_release_keeps_its_address_and_its_reports_stay_counted(product, client):
    product.ship("1", 100, "basis/one")
    mistake = product.ship("2", 50, "basis/two")["id"]
    report = product.file("", 20)
    incident, link = build.incident(report), model_named("basis/two").uses.get().get_absolute_url()
    assert product.call("post", f"releases/{mistake}/withdraw/", reason="Never was.")[
        "withdrawn_at"
    ]
    assert product.trace(report) == ("1", ["basis/one"], "")
    assert build.fresh(incident).report_count == 1
    assert [row["version"] for row in product.call("get", "releases/")["results"]] == ["1"]
    assert "Never was." in client.get(link, follow=True).text
    assert f"/releases/{mistake}/" in client.get("/products/chef/").text
    product.call("patch", f"releases/{mistake}/", 409, version="3")
    assert product.ship("2", 10)["id"] != mistake


def test_a_renamed_model_keeps_its_reports_and_answers_to_its_old_name(product, client):
    product.ship("1", 100, "acme/tunde")
    report, model = product.relay("1", 5, "tunde"), model_named("acme/tunde")
    product.call("patch", f"models/{model.pk}/", 400, name="famous/tuned")
    product.call("patch", f"models/{model.pk}/", name="acme/tuned")
    assert len(product.ship("1", None, "acme/tunde")["periods"]) == 1
    product.ship("2", 1)
    assert product.trace(report) == ("1", ["acme/tuned"], "")
    assert product.call("get", "models/?name=acme/tunde")["results"][0]["name"] == "acme/tuned"
    assert "Before: acme/tunde" in client.get(model.get_absolute_url()).text
    assert ai_models.add_model(actor=COMMAND, name="acme/tunde") != model


def test_only_a_model_that_nothing_rests_on_is_withdrawn(product, owner, client):
    release = product.ship("1", 100, "acme/slip")
    url = model_named("acme/slip").get_absolute_url()
    assert owner.post(f"{url}edit/withdraw/", {"reason": "A slip."}).status_code == 409
    product.call("patch", f"releases/{release['id']}/", models=["acme/real"], reason="A slip.")
    assert owner.post(f"{url}edit/withdraw/", {"reason": "A slip."}).status_code == 302
    assert "acme/slip" not in client.get("/models/").text
    assert "Withdrawn on" in client.get(url).text
    product.ship("2", 1, "acme/slip")
    assert "acme/slip" in client.get("/models/").text
