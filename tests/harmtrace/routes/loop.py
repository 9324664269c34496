"""Accounts, organisations, reports, incidents and fixes."""

from tests.harmtrace.routes import (
    CALLERS,
    EVERYONE,
    INCIDENT,
    INSIDE,
    OPERATOR,
    REPORT,
    REPORTER,
    SIGNED_IN,
    TEAM,
    route,
)

NOTE, ONE = {"text": "x"}, {"report_id": REPORT, "is_overruled": "yes"}
TRIAGE = (
    "triage rename dismiss reopen seen fix land rollback judge note reply publish unpublish answer "
    "merge move split pull undo"
)
API_TRIAGE = "dismiss reopen note reply publish answer judge merge move split pass-over"
ALLAUTH = {
    (): "account_login account_logout account_inactive account_signup account_reauthenticate "
    "account_email account_email_verification_sent account_change_password account_set_password "
    "account_reset_password account_reset_password_done account_reset_password_from_key_done "
    "account_confirm_login_code mfa_index mfa_authenticate mfa_reauthenticate mfa_activate_totp "
    "mfa_deactivate_totp mfa_view_recovery_codes mfa_generate_recovery_codes "
    "mfa_download_recovery_codes account_request_reauthentication_code "
    "account_confirm_reauthentication_code",
    ("key",): "account_confirm_email",
    ("1", "key"): "account_reset_password_from_key",
}

TABLE = [
    *(route(name, *given, get=None) for given, names in ALLAUTH.items() for name in names.split()),
    # Anyone
    *(route(name, get=EVERYONE) for name in ("home", "health", "published")),
    *(
        route(name, get=EVERYONE, post=EVERYONE)
        for name in ("report_form", "receipt", "lost_receipt")
    ),
    *(
        route(name, "token", get=EVERYONE, post=EVERYONE)
        for name in ("confirm_address", "recover_receipt")
    ),
    *(route(name, post=EVERYONE) for name in ("leave", "set_language")),
    route("published_export", get=EVERYONE),
    route("published_incident", "@published.pk", get=EVERYONE),
    route("published_incident", INCIDENT, get=set()),
    # The holder of the receipt
    *(route(name, REPORT, get=REPORTER) for name in ("story", "story_export", "receipt_file")),
    route("story", "@shared.pk", get=set()),
    route("story_file", REPORT, "@file.pk", get=REPORTER),
    *(
        route("story_action", REPORT, action, get=REPORTER, post=REPORTER)
        for action in ("answer", "add", "contest", "share", "address", "erase")
    ),
    # Signed in
    *(route(name, get=SIGNED_IN) for name in ("start", "queue", "tray", "search", "dashboard")),
    *(route(name, get=SIGNED_IN) for name in ("patterns", "reports_export")),
    route("search", query="?by=meaning&q=memory", get=SIGNED_IN),
    route("queue", query="?view=all", get=SIGNED_IN),
    route("inbox", get=OPERATOR),
    route("bulk", body={"do": "severity:2", "incidents": [INCIDENT]}, post=TEAM),
    route("incident", INCIDENT, get=INSIDE | {"researcher"}),
    route("incident_like", INCIDENT, get=TEAM),
    *(route("incident_action", INCIDENT, action, get=TEAM, post=TEAM) for action in TRIAGE.split()),
    route("incident_action", INCIDENT, "outreach", body=NOTE, post=OPERATOR),
    route("incident_action", INCIDENT, "overrule", body=ONE, post=OPERATOR),
    route("pattern", "@pattern.pk", get=SIGNED_IN - {"former auditor"}),
    route("report", REPORT, get=INSIDE),
    route("report", "@shared.pk", get=INSIDE | {"researcher"}),
    route("report_file", REPORT, "@file.pk", get=INSIDE),
    route("report_file", "@shared.pk", "@file.pk", get=set()),
    *(
        route("report_action", REPORT, action, get=TEAM, post=TEAM)
        for action in ("reply", "remedy", "move", "link", "unlink")
    ),
    *(
        route("report_action", REPORT, action, post=OPERATOR)
        for action in ("route", "quarantine", "release")
    ),
    route(
        "report_action",
        REPORT,
        "rule",
        body={"contest": 1, "upheld": "no", "ruling": "x"},
        post=OPERATOR,
    ),
    # Organisations
    *(route(name, get=SIGNED_IN, post=SIGNED_IN) for name in ("claim", "notifications")),
    route("organisations", get=SIGNED_IN),
    route("organisation", "@organisation.pk", get=TEAM | {"viewer"}),
    route("webhook", "@webhook.pk", get=TEAM | {"viewer"}),
    route("invitation", "unknown", get=set(), post=set()),
    *(
        route("claim_action", "@claim.pk", verb, get=OPERATOR, post=OPERATOR)
        for verb in ("approve", "decline")
    ),
    *(
        route(f"{part}_action", f"@{part}.pk", verb, get=TEAM, post=TEAM)
        for part, verbs in {
            "organisation": ("invite", "key", "webhook"),
            "member": ("role", "remove"),
            "invitation": ("revoke",),
            "key": ("revoke",),
            "webhook": ("test", "enable", "remove"),
        }.items()
        for verb in verbs
    ),
    # The API, for anyone
    *(route(f"api:{name}", get=EVERYONE) for name in ("reference", "schema", "published-list")),
    route("api:unknown", get=set()),
    route("api:published-detail", "@published.pk", get=EVERYONE),
    route("api:published-detail", INCIDENT, get=set()),
    route("api:releases-rollback", "@release.pk", post=TEAM),
    route("api:reports-list", get=CALLERS, post=EVERYONE),
    # The API, with a receipt
    route("api:receipt", get=REPORTER, patch=REPORTER, delete=REPORTER),
    *(route(f"api:receipt-{name}", post=REPORTER) for name in ("answer", "messages", "contest")),
    # The API, signed in or with a key that can only read
    *(route(f"api:{name}-list", get=CALLERS) for name in ("incidents", "corrections", "patterns")),
    route("api:dashboard", get=CALLERS),
    route("api:reports-like", query="?text=memory", get=CALLERS),
    route("api:reports-detail", REPORT, get=INSIDE | {"key"}),
    route("api:reports-detail", "@shared.pk", get=INSIDE | {"key", "researcher"}),
    route("api:reports-reply", REPORT, body=NOTE, post=TEAM),
    route("api:reports-remedy", REPORT, body={"kind": "refund", "description": "x"}, post=TEAM),
    route("api:reports-link", REPORT, body={"incident": "@published.pk"}, post=TEAM),
    route("api:incidents-detail", INCIDENT, get=INSIDE | {"key", "researcher"}, patch=TEAM),
    route("api:incidents-timeline", INCIDENT, get=INSIDE | {"key", "researcher"}),
    route("api:incidents-candidates", INCIDENT, get=INSIDE | {"key", "researcher"}),
    *(route(f"api:incidents-{name}", INCIDENT, post=TEAM) for name in API_TRIAGE.split()),
    route("api:incidents-overrule", INCIDENT, body={"report": REPORT}, post=OPERATOR),
    route("api:corrections-detail", "@correction.pk", get=INSIDE | {"key"}),
    route("api:corrections-undo", "@correction.pk", post=TEAM),
    route("api:patterns-detail", "@pattern.pk", get=CALLERS - {"former auditor"}),
    route(
        "api:fixes-list",
        body={"incidents": [INCIDENT], "kind": "prompt", "description": "x"},
        get=CALLERS,
        post=TEAM,
    ),
    route("api:fixes-detail", "@fix.pk", get=INSIDE | {"key"}, patch=TEAM),
    *(route(f"api:fixes-{name}", "@fix.pk", post=TEAM) for name in ("land", "rollback")),
]
