from django.urls import path

from audit.breaks import views as breaks
from audit.bundles import views as bundles
from audit.findings import views as findings
from audit.grants import views as grants
from audit.proofs import views as proofs

FILE = {"is_file": True}

urlpatterns = [
    path("log/", proofs.log, name="log"),
    path("log/checkpoint", proofs.checkpoint, name="checkpoint"),
    path("log/key", proofs.key, name="log_key"),
    path("receipt/<int:pk>/report.tlog-proof", bundles.of_report, name="story_proof"),
    path("audit/", breaks.index, name="breaks"),
    path("audit/breaks.csv", breaks.export, name="breaks_export"),
    path("audit/incidents/<int:pk>/evidence/", bundles.of_incident, name="incident_bundle"),
    path(
        "audit/incidents/<int:pk>/evidence/bundle.json",
        bundles.of_incident,
        FILE,
        name="incident_bundle_file",
    ),
    path("audit/grants/", grants.index, name="grants"),
    path("audit/grants/new/", grants.give, name="give_grant"),
    path("audit/grants/<int:pk>/", grants.detail, name="grant"),
    path("audit/grants/<int:pk>/revoke/", grants.revoke, name="revoke_grant"),
    path("audit/grants/<int:pk>/evidence/", bundles.of_grant, name="grant_bundle"),
    path(
        "audit/grants/<int:pk>/evidence/bundle.json",
        bundles.of_grant,
        FILE,
        name="grant_bundle_file",
    ),
    path("audit/grants/<int:pk>/finding/", findings.publish, name="publish_finding"),
    path("findings/", findings.index, name="findings"),
    path("findings/<int:pk>/", findings.detail, name="finding"),
    path("findings/<int:pk>/<slug:action>/", findings.act, name="finding_action"),
]
