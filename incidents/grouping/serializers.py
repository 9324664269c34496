"""Patterns, as the API gives them."""

from typing import Any

from rest_framework import serializers as s


class PatternMemberSerializer(s.Serializer[Any]):
    incident = s.IntegerField(source="incident.pk")
    deployment = s.CharField(source="incident.deployment.slug")
    title = s.CharField()


class SharedModelSerializer(s.Serializer[Any]):
    model = s.CharField(source="ai_model.name")
    deployments = s.IntegerField()


class PatternSerializer(s.Serializer[Any]):
    id = s.IntegerField(source="pattern.pk")
    deployments = s.IntegerField()
    incidents = PatternMemberSerializer(source="members", many=True)
    hidden_incidents = s.IntegerField(source="hidden")
    shared_models = SharedModelSerializer(source="shared", many=True)
