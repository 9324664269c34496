"""Published incidents in the API."""

import django_filters as filters
from django.db.models import QuerySet
from django.http import Http404
from rest_framework.routers import SimpleRouter

from core.web.viewsets import Collection
from incidents.models import Incident
from incidents.publishing import serializers
from incidents.reports import access


class PublishedFilter(filters.FilterSet):
    deployment = filters.CharFilter("deployment__slug", label="The deployment's slug")
    model = filters.CharFilter(label="A model's name; covers those derived from it", method="on")

    def on(self, incidents: QuerySet[Incident], name: str, value: str) -> QuerySet[Incident]:
        return incidents.filter(pk__in=access.published_on(value).values("pk"))


class Published(Collection):
    """Published incidents. Anyone can read these."""

    serializer_class = serializers.PublishedSerializer
    filterset_class = PublishedFilter
    permission_classes = []
    queryset = access.published()

    def get_object(self) -> Incident:
        if incident := access.published_incident(int(self.kwargs["pk"])):
            return incident
        raise Http404


router = SimpleRouter()
router.register("published", Published, "published")
urlpatterns = router.urls
