"""The events of public pages."""

from core.log.kinds import EventKind

INCIDENT_PUBLISHED = EventKind("incident.published", "Published it, or changed its public text.")
INCIDENT_UNPUBLISHED = EventKind("incident.unpublished", "Took it off the public pages.")
PUBLICATION_ANSWERED = EventKind("publication.answered", "Gave the deployer's public answer.")
