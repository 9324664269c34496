"""What to say beside a table: where it came from, and how far it can be trusted."""

from collections import Counter

from django.conf import settings
from django.urls import reverse

from analytics.explorer.answers import VIEWS, View
from analytics.explorer.selectors import ONLY_REPORTS_HAVE, SITE, Selection
from core import clock
from core.log import tree
from incidents.models.catalogue import Catalogue

CAVEAT = "Figures describe what was reported or catalogued, not how common harm is."


def citation(name: str, selection: Selection) -> str:
    view = VIEWS[name]
    path = reverse("explore_view", args=[name]) + selection.question.query(*view.settings)
    checkpoint = tree.latest_checkpoint()
    return (
        f"{settings.SITE_NAME}, “{view.title}”, {settings.SITE_URL}{path}, retrieved "
        f"{clock.today()} at log size {checkpoint.size if checkpoint else 0}."
    )


def notes(view: View, selection: Selection) -> list[str]:
    said = [view.method]
    if selection.asked["q"]:
        said.append("Words also match inside longer ones, and only in texts that you may read.")
    if not view.has_entries:
        return [*said, CAVEAT]
    cases = selection.cases
    if cases:
        sources = Counter(case.source for case in cases).most_common()
        said.append(f"Selected: {'; '.join(f'{name}, {count:,}' for name, count in sources)}.")
    if guessed := sum(not c.record.domain and bool(c.record.suggested_domain) for c in cases):
        said.append(f"The harm of {guessed:,} of them is our model's suggestion, unconfirmed.")
    if any(selection.asked[name] for name in ONLY_REPORTS_HAVE):
        said.append("Catalogues record no model family, level, severity or state, so are left out.")
    if any(case.source != SITE for case in cases):
        terms = sorted(set(selection.drawn_on.values_list("source", "licence")))
        licences = "; ".join(f"{Catalogue(source).label}, {licence}" for source, licence in terms)
        said.append(
            "An event that is matched across catalogues counts once, but some matches are missed."
        )
        said.append(f"Licences: {licences}.")
    return [*said, CAVEAT]
