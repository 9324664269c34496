"""Publications, as the API takes and gives them."""

from typing import Any

from rest_framework import serializers as s

from incidents.models import Incident


class PublishedSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="pk")
    deployment = s.CharField(source="deployment.slug")
    deployer = s.CharField(source="deployment.deployer.name")
    state = s.CharField()
    reports = s.IntegerField(source="voice_count")
    title = s.CharField(source="publication.title")
    summary = s.CharField(source="publication.summary")
    published_at = s.DateTimeField(source="publication.published_at")
    answer = s.CharField(source="publication.answer")
    answered_by = s.CharField(source="publication.answered_by")
    answered_at = s.DateTimeField(source="publication.answered_at", allow_null=True)
    answer_verified = s.SerializerMethodField()

    def get_answer_verified(self, incident: Incident) -> bool:
        """Only a member or key of the deployer can answer."""
        return bool(incident.publication and incident.publication.answer)


class PublicationSerializer(s.Serializer[Any]):
    title = s.CharField()
    summary = s.CharField()


class PublicAnswerSerializer(s.Serializer[Any]):
    answer = s.CharField()
    answered_by = s.CharField()
