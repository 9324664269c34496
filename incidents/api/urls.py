from django.urls import path
from rest_framework.routers import SimpleRouter

from incidents.api import fixes, incidents, receipt, releases, reports

router = SimpleRouter()
router.register("reports", reports.Reports, "reports")
router.register("incidents", incidents.Incidents, "incidents")
router.register("corrections", incidents.Corrections, "corrections")
router.register("patterns", incidents.Patterns, "patterns")
router.register("published", incidents.Published, "published")
router.register("fixes", fixes.Fixes, "fixes")
router.register("releases", releases.Releases, "releases")

urlpatterns = [
    *router.urls,
    path("receipt/", receipt.Receipt.as_view(), name="receipt"),
    path("receipt/answer/", receipt.Answer.as_view(), name="receipt-answer"),
    path("receipt/messages/", receipt.Messages.as_view(), name="receipt-messages"),
    path("receipt/contest/", receipt.Contest.as_view(), name="receipt-contest"),
]
