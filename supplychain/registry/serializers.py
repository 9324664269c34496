"""The registry's records, as the API takes and gives them."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from core.accounts.names import MAX_NAME
from core.web.api import Id
from supplychain.lineage.ai_models import MAX_PARENTS
from supplychain.lineage.selectors import AnyLink, notes
from supplychain.models import (
    Amendment,
    Deployment,
    Lineage,
    Link,
    Modification,
    Party,
    Release,
    Sector,
)
from supplychain.registry import deployments
from supplychain.registry.releases import MAX_DESCRIPTION


class OrganisationSerializer(s.Serializer[Any]):
    slug = s.CharField(read_only=True)
    name = s.CharField(max_length=MAX_NAME)
    is_claimed = s.BooleanField(source="claimed", read_only=True)
    is_provider = s.BooleanField(source="provides", read_only=True)


class OtherOrganisationSerializer(s.Serializer[Any]):
    other = s.SlugField(help_text="The other organisation's slug.")


class DoubtSerializer(s.Serializer[Any]):
    first = s.CharField(source="first.slug")
    second = s.CharField(source="second.slug")
    reason = s.CharField()


class DeploymentProfileSerializer(s.Serializer[Any]):
    name = s.CharField(required=False, max_length=deployments.MAX_NAME)
    description = s.CharField(
        required=False, allow_blank=True, max_length=deployments.MAX_DESCRIPTION
    )
    sector = s.ChoiceField(Sector.choices, required=False, allow_blank=True)
    stage = s.ChoiceField(Deployment.Stage.choices, required=False, allow_blank=True)


class DeploymentSerializer(DeploymentProfileSerializer):
    slug = s.CharField()
    deployer = s.CharField(help_text="The organisation's name.")


class ParentSerializer(s.Serializer[Any]):
    name = s.CharField(source="parent.name")
    relation = s.ChoiceField(Lineage.Relation.choices)
    standing = s.ChoiceField(Link.Standing.choices, read_only=True)


class AmendmentSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(Amendment.Kind.choices)
    before = s.CharField()
    after = s.CharField()
    reason = s.CharField()
    organisation = s.CharField(allow_null=True, help_text="Null: the operator.")
    made_at = s.DateTimeField()


class WithdrawalSerializer(s.Serializer[Any]):
    reason = s.CharField(help_text="Public.")


class ModelNameSerializer(s.Serializer[Any]):
    name = s.CharField(help_text="provider/name")
    reason = s.CharField(default="", allow_blank=True, help_text="Public.")


class AIModelSerializer(s.Serializer[Any]):
    id = s.IntegerField(read_only=True)
    name = s.CharField(help_text="provider/name")
    provider = s.CharField(read_only=True)
    parents: Any = s.ListSerializer(
        child=ParentSerializer(), source="parent_links", required=False, max_length=MAX_PARENTS
    )
    withdrawn_at = s.DateTimeField(read_only=True, allow_null=True)
    amendments = AmendmentSerializer(many=True, read_only=True)


class ModelFileSerializer(s.Serializer[Any]):
    file = s.FileField(help_text="A CycloneDX BOM, or a Hugging Face model card.")
    name = s.CharField(required=False, allow_blank=True, help_text="provider/name, for a card.")


class ModelImportSerializer(s.Serializer[Any]):
    models: Any = AIModelSerializer(many=True)
    models_added = s.IntegerField()
    links_added = s.IntegerField()
    warnings = s.ListField(child=s.CharField())


class LinkSerializer(s.Serializer[Any]):
    id = s.IntegerField(read_only=True)
    asserted_as = s.ChoiceField(Party.choices, read_only=True)
    asserted_by = s.CharField(read_only=True, allow_null=True, help_text="Null: the operator.")
    asserted_at = s.DateTimeField(read_only=True)
    standing = s.ChoiceField(Link.Standing.choices, read_only=True)


class LineageSerializer(LinkSerializer):
    model = s.CharField(source="child")
    derives_from = s.CharField(source="parent")
    relation = s.ChoiceField(Lineage.Relation.choices)


class ModificationSerializer(s.Serializer[Any]):
    kind = s.ChoiceField(Modification.choices)
    description = s.CharField(max_length=MAX_DESCRIPTION)
    users_can_alter = s.BooleanField(default=False)


class SetupSerializer(s.Serializer[Any]):
    host = s.CharField(
        required=False, allow_null=True, max_length=MAX_NAME, help_text="Who serves the model."
    )
    modifications = ModificationSerializer(
        many=True, required=False, allow_null=True, help_text="Null: not stated. Empty: none."
    )
    is_substantial = s.BooleanField(required=False, help_text="Fine-tuning always is.")
    is_offered = s.BooleanField(required=False, help_text="The deployer offers it to others.")


class UseSerializer(SetupSerializer, LinkSerializer):
    release = Id(source="release_id")
    model = s.CharField(source="ai_model", help_text="provider/name")


class LinkNoteSerializer(s.Serializer[Any]):
    kind = s.CharField()
    organisation = s.CharField(allow_null=True, help_text="Null: the operator.")
    text = s.CharField()
    made_at = s.DateTimeField()


class WithNotes(s.Serializer[Any]):
    notes = s.SerializerMethodField(help_text="The last 100, newest first.")

    @extend_schema_field(LinkNoteSerializer(many=True))
    def get_notes(self, link: AnyLink) -> Any:
        return LinkNoteSerializer(notes(**link.ends).reverse()[:100], many=True).data


class LineageDetailSerializer(LineageSerializer, WithNotes):
    pass


class UseDetailSerializer(UseSerializer, WithNotes):
    pass


class LinkReasonSerializer(s.Serializer[Any]):
    reason = s.CharField(default="", allow_blank=True, help_text="Public. Optional to confirm.")


class PeriodSerializer(s.Serializer[Any]):
    since = s.DateTimeField(allow_null=True, help_text="Null: from the release's start.")
    until = s.DateTimeField(allow_null=True)
    models = s.ListField(child=s.CharField())


class ReleaseSerializer(s.ModelSerializer[Release]):
    deployment = s.CharField(source="deployment.slug")
    models: Any = s.StringRelatedField(source="current_models", many=True)
    periods = s.SerializerMethodField(help_text="Its models over time, oldest first.")
    uses = UseSerializer(many=True)
    amendments = AmendmentSerializer(many=True)

    class Meta:
        model = Release
        fields: tuple[str, ...] = (
            "id",
            "deployment",
            "version",
            "starts_on",
            "ends_on",
            "recorded_at",
            "withdrawn_at",
            "models",
            "periods",
            "uses",
            "amendments",
        )

    @extend_schema_field(PeriodSerializer(many=True))
    def get_periods(self, release: Release) -> Any:
        rows = [{**p._asdict(), "models": release.models_in(p)} for p in release.periods]
        return PeriodSerializer(rows, many=True).data
