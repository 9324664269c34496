"""Organisations, their names, and merging them."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.accounts.services import ensure_organisation
from core.errors import Refused
from core.models import Organisation
from core.organisations import merging
from core.web.viewsets import operation
from supplychain.registry import selectors
from supplychain.registry.record_api import Registry
from supplychain.registry.serializers import (
    DoubtSerializer,
    OrganisationSerializer,
    OtherOrganisationSerializer,
)


class OrganisationFilter(filters.FilterSet):
    q = filters.CharFilter(label="Part of any of its names", method="matching")

    def matching(self, found: Any, name: str, value: str) -> QuerySet[Organisation]:
        return selectors.organisations_matching(value)


class Organisations(Registry):
    """Providers and deployers. A merged one's slug gives the one that it joined."""

    serializer_class, filterset_class = OrganisationSerializer, OrganisationFilter
    queryset = selectors.organisations()
    lookup_field, lookup_value_regex = "slug", r"[\w-]+"

    def get_object(self) -> Organisation:
        if found := selectors.organisation_at(self.kwargs["slug"]):
            return found
        raise Http404

    @extend_schema(responses={201: OrganisationSerializer})
    def create(self, request: Request) -> Response:
        """For the operator: add one, unless it is listed under some spelling of that name."""
        self.viewer.require_operator()
        made = ensure_organisation(actor=self.viewer, **self.given(OrganisationSerializer))
        return self.show(selectors.organisation_at(made.slug), status=201)

    def partial_update(self, request: Request, slug: str) -> Response:
        """Change its name. The old one still finds it."""
        found, given = self.get_object(), self.given(OrganisationSerializer)
        return self.show(merging.rename(actor=self.viewer, organisation=found, **given))

    @operation(OrganisationSerializer, OrganisationSerializer)
    def alias(self, request: Request, slug: str) -> Response:
        """For the operator: give it another name."""
        found, given = self.get_object(), self.given(OrganisationSerializer)
        merging.add_alias(actor=self.viewer, organisation=found, **given)
        return self.show(found)

    @operation(OtherOrganisationSerializer, OrganisationSerializer)
    def merge(self, request: Request, slug: str) -> Response:
        """For the operator: merge the other into this one. It cannot be undone."""
        merging.merge(actor=self.viewer, organisation=self.get_object(), other=self._other())
        return self.show(self.get_object())

    @operation(OtherOrganisationSerializer, OrganisationSerializer)
    def keep_apart(self, request: Request, slug: str) -> Response:
        """For the operator: stop offering these two for merging."""
        merging.keep_apart(actor=self.viewer, organisation=self.get_object(), other=self._other())
        return self.show(self.get_object())

    def _other(self) -> Organisation:
        self.viewer.require_operator()
        if other := selectors.organisation_at(self.given(OtherOrganisationSerializer)["other"]):
            return other
        raise Refused("There is no organisation with that slug.", field="other")

    @extend_schema(responses=DoubtSerializer(many=True))
    @action(["get"], False, "-/doubts", filterset_class=None)  # no slug is a lone hyphen
    def doubts(self, request: Request) -> Response:
        """For the operator: pairs that may be one organisation, likeliest first."""
        self.viewer.require_operator()
        found: Any = merging.doubts(self.viewer)
        page = self.paginate_queryset(found)
        return self.get_paginated_response(DoubtSerializer(page, many=True).data)
