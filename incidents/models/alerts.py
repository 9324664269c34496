"""Tables of what trust teams have been told, so that they are told once."""

from django.db import models

from incidents.models.incidents import Incident


class Announcement(models.Model):
    """Records that a team was alerted to one piece of news about an incident."""

    incident = models.ForeignKey(Incident, models.PROTECT, related_name="announcements")
    news = models.CharField(max_length=30)  # "opened", "grave", or the id of an event

    class Meta:
        constraints = [models.UniqueConstraint("incident", "news", name="announced_once")]


class Digest(models.Model):
    day = models.DateField(unique=True)
    covers_until = models.DateTimeField()
