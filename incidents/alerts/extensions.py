"""The alerts that a person can switch off."""

from core.organisations.notices import Notice

NOTICES = [
    Notice("digest", "A daily digest, on days with news", "incidents/alerts/mail/digest.txt"),
    Notice(
        "safety_list", "A new report on the safety list", "incidents/alerts/mail/safety_list.txt"
    ),
    Notice(
        "grave_incidents",
        "An incident that becomes critical with no report on the safety list",
        "incidents/alerts/mail/grave_incidents.txt",
    ),
    Notice(
        "failed_fix",
        "A fix that regresses, or that a reporter disputes",
        "incidents/alerts/mail/failed_fix.txt",
    ),
]
