"""Patterns in the API."""

from typing import Any

from django.db.models import QuerySet
from rest_framework.routers import SimpleRouter

from core.web.viewsets import Collection
from incidents.grouping import selectors, serializers
from incidents.models import Pattern


class Patterns(Collection):
    """Incidents of different deployments about one problem, as far as the caller may see them."""

    serializer_class = serializers.PatternSerializer
    queryset = Pattern.objects.none()

    def get_queryset(self) -> QuerySet[Pattern]:
        return selectors.patterns(self.viewer)

    def get_object(self) -> selectors.PatternView:
        self.kwargs["pk"] = selectors.leads_to(int(self.kwargs["pk"]))
        return selectors.view(self.viewer, super().get_object())

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        page = super().paginate_queryset(queryset) or []
        return [selectors.view(self.viewer, pattern) for pattern in page]


router = SimpleRouter()
router.register("patterns", Patterns, "patterns")
urlpatterns = router.urls
