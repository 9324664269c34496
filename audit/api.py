from django.urls import path
from rest_framework.routers import SimpleRouter

from audit.breaks.api import Breaks
from audit.bundles import api as bundles
from audit.findings.api import Findings
from audit.grants.api import Grants
from audit.proofs import api as proofs

router = SimpleRouter()
router.register("grants", Grants, "grant")
router.register("findings", Findings, "finding")

urlpatterns = [
    path("log/", proofs.Log.as_view(), name="log"),
    path("log/inclusion/", proofs.Inclusion.as_view(), name="inclusion"),
    path("log/consistency/", proofs.Consistency.as_view(), name="consistency"),
    path("receipt/proof/", bundles.ReportProof.as_view(), name="receipt_proof"),
    path("incidents/<int:pk>/bundle/", bundles.IncidentBundle.as_view(), name="incident_bundle"),
    path("grants/<int:pk>/bundle/", bundles.GrantBundle.as_view(), name="grant_bundle"),
    path("breaks/", Breaks.as_view(), name="breaks"),
    *router.urls,
]
