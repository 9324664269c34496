"""The registry's API routes. Anyone reads them; writing needs the `release` right."""

from rest_framework.routers import SimpleRouter

from supplychain.registry import link_api, organisation_api, record_api

router = SimpleRouter()
router.register("organisations", organisation_api.Organisations, "organisations")
router.register("deployments", record_api.Deployments, "deployments")
router.register("models", record_api.AIModels, "models")
router.register("lineage", link_api.Lineages, "lineage")
router.register("uses", link_api.Uses, "uses")
urlpatterns = router.urls
