"""The alerts that a person can switch off."""

from core.organisations.notices import Notice

NOTICES = [
    Notice("digest", "A daily digest, on days with news"),
    Notice("grave_incidents", "An incident that becomes critical"),
    Notice("failed_fix", "A fix that regresses, or that a reporter disputes"),
]
