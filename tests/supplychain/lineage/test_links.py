from datetime import date

import pytest

from core.actors import COMMAND
from core.errors import Conflict, Forbidden
from core.models import Event, Mail
from supplychain.lineage import ai_models, graph, services
from supplychain.models import Deployment, Lineage, ModelUse
from supplychain.registry import releases, selectors
from tests import build


@pytest.fixture
def provider(deployment):
    return build.member(build.organisation("basis"))


@pytest.fixture
def use(deployment, team):
    """Acme's word that its next release runs the provider's model as it is."""
    release = releases.record_release(
        actor=team, deployment=deployment, version="2", models=["basis/one"]
    )
    return release.uses.get()


def test_a_link_says_who_asserted_it(deployment, team, use):
    own = ai_models.add_model(actor=team, name="acme/next", parents=[("basis/one", "adapter")])
    links = [use, own.parent_links.get(), Lineage.objects.earliest("pk")]
    assert [(link.asserted_as, link.asserted_by) for link in links] == [
        ("deployer", deployment.deployer),
        ("provider", deployment.deployer),
        ("operator", None),
    ]


def test_only_someone_elses_word_confirms_a_link(team, provider, use):
    assert services.confirm_link(actor=team, link=use).standing == "asserted"
    assert services.confirm_link(actor=provider, link=use).standing == "confirmed"
    with pytest.raises(Conflict, match="has confirmed"):
        services.remove_link(actor=team, link=use, reason="Never ran it.")


def test_a_dispute_shows_until_its_author_lifts_it(team, provider, use, browse, client):
    browse(provider).post(f"{use.get_absolute_url()}dispute/", {"reason": "<b>No</b> licence."})
    assert Mail.objects.count() == 1
    services.confirm_link(actor=team, link=use)
    services.confirm_link(actor=COMMAND, link=use)
    for page in ("/products/helper/", use.release.get_absolute_url(), "/links/?standing=disputed"):
        assert 'class="badge disputed"' in client.get(page).text
    assert "&lt;b&gt;No&lt;/b&gt; licence." in client.get(use.get_absolute_url()).text
    assert use.release in graph.releases_on([use.ai_model_id])
    assert services.confirm_link(actor=provider, link=use).standing == "confirmed"


def test_a_removal_stays_in_the_history_and_sheds_no_dispute(team, provider, use, client):
    services.dispute_link(actor=provider, link=use, reason="No licence.")
    with pytest.raises(Forbidden):
        services.remove_link(actor=provider, link=use, reason="Not ours.")
    services.remove_link(actor=team, link=use, reason="A slip of the pen.")
    assert "A slip of the pen." in client.get(use.release.get_absolute_url()).text
    again = releases.record_release(
        actor=team, deployment=use.release.deployment, version="2", models=["basis/one"]
    )
    assert again.uses.get().standing == "disputed"


def test_a_team_cannot_take_a_name_that_is_not_its_own(deployment, team, browse):
    for name in ("basis/two", "unheard-of/two"):
        given = {"name": name, "relation": "finetune"}
        assert "Begin with a name" in browse(team).post("/profiles/acme/edit/model/", given).text
        with pytest.raises(Forbidden):
            ai_models.add_model(actor=team, name=name, provider=deployment.deployer)


@pytest.mark.parametrize(
    ("given", "is_provider"),
    [
        ({"system_prompt": "Be brief.", "system_prompt_alterable": "on"}, False),
        ({"fine_tuning": "On our tickets."}, True),
        ({"guardrails": "Taken off.", "is_substantial": "on"}, True),
        ({"is_unmodified": "on", "is_offered": "on"}, True),
    ],
)
def test_a_deployer_that_modifies_or_offers_a_model_is_a_provider(site, browse, given, is_provider):
    shop = build.organisation("Shop")
    client = browse(build.member(shop))
    client.post("/profiles/shop/edit/product/", {"name": "Till Bot", "sector": "consumer"})
    client.post("/products/till-bot/edit/release/", {"version": "1", "models": "basis/one\r\n"})
    assert not selectors.is_provider(shop)
    address = f"{ModelUse.objects.get().get_absolute_url()}describe/"
    page = client.post(address, {"host": "Cloudy Ltd", **given}, follow=True).text
    assert "Cloudy Ltd" in page and ("is a provider too" in page) == is_provider
    assert selectors.is_provider(shop) == selectors.organisation_at("shop").provides == is_provider


def test_the_api_describes_a_use_and_the_next_release_keeps_that(deployment, use, api):
    client = api(key=build.key(deployment.deployer, "release"))
    change = {"kind": "sampling", "description": "Temperature 0.", "users_can_alter": True}
    given = {"release": use.release_id, "model": "Basis/One", "modifications": [change]}
    assert client.post("/api/v1/uses/", given).json()["id"] == use.pk
    notes = client.patch(f"/api/v1/uses/{use.pk}/", {"host": "Cloudy"}).json()["notes"]
    assert [note["text"].splitlines()[0] for note in notes] == [
        "Served by: Cloudy",
        "Served by: not stated",
    ]
    shipped = client.post("/api/v1/releases/", {"deployment": "helper", "version": "3"}).json()
    assert (shipped["uses"][0]["host"], shipped["uses"][0]["modifications"]) == ("Cloudy", [change])
    twice = client.patch(f"/api/v1/uses/{use.pk}/", {"modifications": [change, change]})
    assert twice.status_code == 400


def test_dates_corrected_in_the_browser_attribute_again_and_stay_on_show(team, browse, client):
    deployment = Deployment.objects.get()
    second = releases.record_release(
        actor=team, deployment=deployment, version="2", starts_on=date(2025, 6, 1)
    )
    report = build.report(deployment, occurred_on=date(2025, 5, 20))
    address = f"{second.get_absolute_url()}edit/dates/"
    assert "Check the year" in browse(team).post(address, {"starts_on": "0025-05-01"}).text
    browse(team).post(address, {"starts_on": "2025-05-01"})
    build.run_jobs()
    assert report.release != build.fresh(report).release == second
    assert Event.objects.filter(kind="reports.attributed").count() == 1
    page = client.get(second.get_absolute_url()).text
    assert "corrected:</span> from 1 May 2025" in page and "Recorded:</span> from 1 Jun" in page
