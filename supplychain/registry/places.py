"""Guessing which product or organisation a reporter means."""

from difflib import SequenceMatcher
from functools import cache

from core.accounts.names import name_key, product_key
from core.imports.importers import merely_named
from core.models import Alias, Organisation
from supplychain.models import Deployment

OFFERED = 6
MAX_NAMESAKES = 20
_FLOOR = 0.7


def places_like(text: str) -> list[tuple[Deployment | Organisation, bool]]:
    """Products and organisations that someone may mean, and whether each is named exactly.

    Exactly means by its own name, not by a slug, in which "C++ Tutor" and "C# Tutor" are one.
    An inventory's entry never counts as exact: one agency's "ChatGPT" is not what most people mean.
    """
    spelled = product_key(text)
    if not (typed := name_key(text) or spelled):
        return []
    matcher = SequenceMatcher(None, "", typed)  # it prepares the second text, once

    @cache
    def likeness(name: str) -> float:
        key = name_key(name)
        shorter, longer = sorted((typed, key), key=len)
        if len(shorter) >= 3 and typed != key and shorter in longer:
            return 0.89 + 0.02 * len(shorter) / len(longer)
        matcher.set_seq1(key)
        may_reach = matcher.real_quick_ratio() > _FLOOR and matcher.quick_ratio() > _FLOOR
        return matcher.ratio() if may_reach else 0

    products, organisations, exact, namesakes = {}, dict[int, float](), set(), 0
    rows = Deployment.objects.values_list("pk", "name", "slug", "deployer__name", "inventory_key")
    for pk, name, slug, deployer, imported in rows:
        own = likeness(name) if imported else max(likeness(name), likeness(slug))
        products[pk] = max(own, 0.85 * likeness(deployer)) * (0.97 if imported else 1)
        if not imported and product_key(name) == spelled:
            products[pk] = 2  # before all that are only like it
            exact.add(pk)
        namesakes += own == 1 or pk in exact
    idle = merely_named()  # by a catalogue, which names people and products too: never exact
    for pk, key in Alias.objects.values_list("organisation", "key"):
        score = 0.95 * (key == typed) if pk in idle else 0.99 * likeness(key)
        organisations[pk] = max(score, organisations.get(pk, 0))

    # Namesakes are all offered: a product's own "Report a problem" link must find it here.
    room = max(OFFERED, min(namesakes + 1, MAX_NAMESAKES))
    found = Deployment.objects.select_related("deployer").filter(pk__in=_best(products, room))
    scored: list[tuple[float, Deployment | Organisation]] = [(products[d.pk], d) for d in found]
    named = Organisation.objects.filter(pk__in=_best(organisations, room))
    scored += [(organisations[item.pk], item) for item in named]
    scored.sort(key=lambda pair: -pair[0])
    return [
        (item, item.pk in exact if isinstance(item, Deployment) else score >= 0.99)
        for score, item in scored[:room]
    ]


def place_named(
    places: list[tuple[Deployment | Organisation, bool]],
) -> Deployment | Organisation | None:
    """The one among `places_like` that was named beyond doubt, if there is one. Never a guess."""
    exact = [place for place, is_exact in places if is_exact]
    if products := [place for place in exact if isinstance(place, Deployment)]:
        # A company of that name which runs other products may be what was meant.
        deployers = [product.deployer for product in products]
        companies = [p for p in exact if isinstance(p, Organisation) and p not in deployers]
        exact = [*products, *(company for company in companies if company.deployments.exists())]
    return exact[0] if len(exact) == 1 else None


def _best(scores: dict[int, float], limit: int) -> list[int]:
    return sorted((pk for pk in scores if scores[pk] > _FLOOR), key=lambda pk: -scores[pk])[:limit]
