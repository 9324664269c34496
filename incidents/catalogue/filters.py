"""The filters that the catalogues' page, CSV and API share."""

from typing import Any

import django_filters as filters
from django.db.models import Q
from django.http import HttpRequest

from core import rates
from core.models import Organisation
from incidents.catalogue import selectors
from incidents.catalogue.selectors import Entries
from incidents.choices import Domain
from incidents.models.catalogue import Catalogue
from supplychain.models import Sector

MEANING_RATE = (30, "minute")  # anyone may ask, and each question runs the encoder


class EntryFilter(filters.FilterSet):
    q = filters.CharFilter(label="Words, or a description", method="later")
    by = filters.ChoiceFilter(
        label="Search by",
        choices=[("words", "By words"), ("meaning", "By meaning")],
        empty_label=None,
        method="later",
    )
    source = filters.ChoiceFilter(
        label="Catalogue", choices=Catalogue.choices, empty_label="All catalogues"
    )
    domain = filters.ChoiceFilter(
        label="Kind of harm", choices=Domain.choices, empty_label="All harms", method="of_domain"
    )
    sector = filters.ChoiceFilter(label="Sector", choices=Sector.choices, empty_label="All sectors")
    year = filters.NumberFilter(label="Year", min_value=1900, max_value=2099, decimal_places=0)
    organisation = filters.CharFilter(label="A deployer's or developer's slug", method="naming")

    def later(self, found: Entries, name: str, value: str) -> Entries:
        return found

    def of_domain(self, found: Entries, name: str, value: str) -> Entries:
        return found.filter(Q(domain=value) | Q(domain=None, suggested_domain=value))

    def naming(self, found: Entries, name: str, value: str) -> Entries:
        organisation = Organisation.objects.filter(slug=value).first()
        return selectors.naming(found, organisation) if organisation else found.none()

    def by_words(self) -> Entries:
        return selectors.by_words(self.qs, self.form.cleaned_data.get("q") or "")

    def results(self, request: HttpRequest) -> Any:
        """List the matching entries: closest first if searched by meaning, else newest first."""
        found, asked = self.qs, self.form.cleaned_data
        if not (asked.get("q") and asked.get("by") == "meaning"):
            return self.by_words()
        rates.spend("meaning", rates.client_of(request), MEANING_RATE)
        return selectors.by_meaning(found, asked["q"])
