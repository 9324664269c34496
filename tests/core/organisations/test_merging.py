import pytest
from django.apps import apps
from django.db import transaction

from core.accounts import services as accounts
from core.accounts.names import doubtful_pairs
from core.accounts.selectors import actor_for_key
from core.actors import COMMAND
from core.errors import Conflict, Refused
from core.log import events
from core.models import Organisation
from core.organisations import merging
from incidents.catalogue.events import CATALOGUE_IMPORTED
from incidents.models.catalogue import CatalogueEntry
from supplychain.lineage import ai_models
from supplychain.models.duties import Disclosure
from supplychain.registry import places, releases
from tests import build


def test_case_3_spellings_are_one_organisation_and_doubtful_ones_are_offered(operator, browse):
    [one] = {build.organisation(name) for name in ("Open AI", "openai", "OpenAI, Inc.")}
    models = {ai_models.ensure_model(actor=COMMAND, name=n) for n in ("openai/gpt", "Open AI/GPT")}
    assert [model.provider for model in models] == [one]
    for name in ("OpenAI Labs", "OpenAl", "Marrow Bank"):
        build.organisation(name)
    client = browse(operator)
    page = client.get("/registry/doubts/").text
    assert "OpenAI Labs" in page and "OpenAl" in page and "Marrow" not in page
    client.post("/profiles/open-ai/edit/merge/", {"other": "OpenAI Labs"})
    client.post("/profiles/open-ai/edit/apart/", {"other": "OpenAl"})
    assert (merging.doubts(operator), build.organisation("openai labs")) == ([], one)


@pytest.mark.parametrize(
    ("first", "second", "is_doubtful"),
    [
        ("Mistral", "mistralai", True),
        ("Meta", "meta-llama", True),
        ("FTC", "Federal Trade Commission", True),
        ("US Department of Energy", "Department of Energy", True),
        ("Microsoft", "Mircosoft", True),
        ("Department of Energy", "Department of State", False),
        ("Meta", "Mesa", False),
    ],
)
def test_which_names_are_doubtful(first, second, is_doubtful):
    assert bool(doubtful_pairs({1: first, 2: second})) == is_doubtful


def test_a_merge_moves_everything_and_old_links_lead_on(deployment, team, browse, client):
    old, middle, last = (
        deployment.deployer,
        build.organisation("Apex"),
        build.organisation("Zenith"),
    )
    accounts.set_member(actor=COMMAND, organisation=middle, user=team.user, role="viewer")
    secret, report = build.key(old, "read"), build.report(None, organisation=old)
    releases.record_release(actor=team, deployment=deployment, version="2")
    merging.merge(actor=COMMAND, organisation=middle, other=old)
    merging.merge(actor=COMMAND, organisation=last, other=middle)

    for model in apps.get_models(include_auto_created=True):
        for field in model._meta.fields:
            if field.related_model is Organisation:
                assert not model._base_manager.filter(**{f"{field.name}__in": [old, middle]})
    assert list(team.user.memberships.values_list("organisation", "role")) == [(last.pk, "owner")]
    assert (
        actor_for_key(secret).organisations() == [last.pk] == [build.fresh(report).organisation_id]
    )
    assert client.get("/profiles/acme/").url == "/profiles/zenith/"
    assert client.get("/api/v1/organisations/acme/").json()["name"] == "Zenith"
    assert browse(team).get(f"/organisations/{old.pk}/").url == f"/organisations/{last.pk}/"
    assert (last, True) in places.places_like("Acme")
    with pytest.raises(Conflict, match="merged already"):
        merging.merge(actor=COMMAND, organisation=old, other=last)


def test_an_owner_can_respell_its_name_but_not_take_another(deployment, team):
    own = deployment.deployer
    assert merging.rename(actor=team, organisation=own, name="ACME Ltd").name == "ACME Ltd"
    with pytest.raises(Refused, match="ask the operator"):
        merging.rename(actor=team, organisation=own, name="Famous")
    with pytest.raises(Conflict, match="belongs to basis"):
        merging.rename(actor=COMMAND, organisation=own, name="Basis")


def test_what_both_have_does_not_stop_a_merge(site):
    kept, gone = build.organisation("Apex"), build.organisation("Apex Labs")
    with transaction.atomic():
        entries = [CatalogueEntry.objects.create(source="sample", source_id=n) for n in "12"]
        said = {"by_operator": True, "texts": {}, "audiences": {}}
        versions = [
            Disclosure.objects.create(provider=provider, version=version, **said)
            for provider, version in ((kept, 1), (gone, 1), (gone, 2))
        ]
        events.record(COMMAND, CATALOGUE_IMPORTED, created=[*entries, *versions])
    entries[0].deployers.set([kept, gone])
    entries[1].deployers.set([gone])
    merging.merge(actor=COMMAND, organisation=kept, other=gone)
    assert set(kept.catalogued_as_deployer.all()) == set(entries)
    assert not gone.catalogued_as_deployer.exists()
    assert (kept.disclosures.count(), gone.disclosures.count()) == (1, 2)
