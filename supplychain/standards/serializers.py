"""Standards and proposals, as the API takes and gives them."""

from typing import Any

from rest_framework import serializers as s

from core.web.api import Id
from supplychain.models.standards import Proposal, Standard
from supplychain.standards.proposals import GROUNDS


class StandardSerializer(s.ModelSerializer[Standard]):
    affected = s.CharField(help_text="Whom the deployment affects.")
    clauses = s.ListField(child=s.CharField(), help_text="What counts as harm, numbered from 1.")

    class Meta:
        model = Standard
        fields = ("version", "recorded_at", "by_operator", "affected", "clauses")
        read_only_fields = ("version", "recorded_at", "by_operator")


class ProposalSerializer(s.ModelSerializer[Proposal]):
    deployment = s.CharField(source="deployment.slug")
    version = s.IntegerField(source="standard.version", allow_null=True)
    contested = s.CharField()
    wording = s.CharField(source="shown_wording")
    reason = s.CharField(source="shown_reason")
    due_at = s.DateTimeField(allow_null=True)
    answer_is_verified = s.SerializerMethodField()
    made_version = s.IntegerField(source="result.version", allow_null=True)

    class Meta:
        model = Proposal
        fields = (
            "id",
            "deployment",
            "received_on",
            "stake",
            "version",
            "clause",
            "contested",
            "wording",
            "reason",
            "published_at",
            "is_redacted",
            "removal",
            "due_at",
            "accepted",
            "answer",
            "answered_by",
            "answered_at",
            "answer_is_verified",
            "upheld",
            "ruling",
            "ruled_at",
            "made_version",
        )

    def get_answer_is_verified(self, proposal: Proposal) -> bool:
        """Only the deployer's own members and keys can answer."""
        return proposal.answered_at is not None


class NewProposalSerializer(s.Serializer[Any]):
    deployment = s.CharField(help_text="Its slug.")
    stake = s.ChoiceField(Proposal.Stake.choices)
    clause = s.IntegerField(
        required=False,
        allow_null=True,
        help_text="The clause contested; 0 for whom it affects. Leave out to propose a new one.",
    )
    version = Id(required=False, help_text="Of that clause. By default, the one in force.")
    wording = s.CharField(required=False, allow_blank=True)
    reason = s.CharField()


class ProposalCodeSerializer(s.Serializer[Any]):
    code = s.CharField(help_text="The secret with which its author can withdraw it.")


class ProposedSerializer(ProposalCodeSerializer):
    id = s.IntegerField()


class WordingSerializer(s.Serializer[Any]):
    wording = s.CharField(required=False, allow_blank=True, help_text="By default, as proposed.")


class ProposalWordsSerializer(WordingSerializer):
    reason = s.CharField(required=False)


class ProposalRemovalSerializer(s.Serializer[Any]):
    removal = s.ChoiceField(GROUNDS)


class ProposalAnswerSerializer(WordingSerializer):
    accepted = s.BooleanField()
    answer = s.CharField()
    answered_by = s.CharField(help_text="A name or a role.")


class ProposalRulingSerializer(WordingSerializer):
    upheld = s.BooleanField()
    ruling = s.CharField()
