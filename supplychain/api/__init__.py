"""The registry's API routes. Anyone reads them; writing needs the `release` right."""

from rest_framework.routers import SimpleRouter

from supplychain.api import links, organisations, records
from supplychain.api.records import Releases
from supplychain.api.serializers import ReleaseSerializer

__all__ = ["ReleaseSerializer", "Releases"]

router = SimpleRouter()
router.register("organisations", organisations.Organisations, "organisations")
router.register("deployments", records.Deployments, "deployments")
router.register("models", records.AIModels, "models")
router.register("lineage", links.Lineages, "lineage")
router.register("uses", links.Uses, "uses")
urlpatterns = router.urls
