from incidents.models import catalogue, referrals, retention, routing  # noqa: F401
from incidents.models.alerts import Announcement, Digest
from incidents.models.assessment import ReportAssessment
from incidents.models.dialogue import Contest, Message, Note, Remedy
from incidents.models.fixes import Corroboration, Coverage, Evidence, Fix
from incidents.models.grouping import Correction, Embedding, EncoderReference, PassedOver, Settled
from incidents.models.incidents import Incident, Pattern, Publication, SecondLink
from incidents.models.labels import Downgrade, Label, OwnTheme
from incidents.models.language_model import LanguageModel, LanguageModelDay, MergeProposal
from incidents.models.reports import Attachment, Contact, GroupAttributes, Report
from incidents.models.safety import SafetyEntry

__all__ = [
    "Announcement",
    "Attachment",
    "Contact",
    "Contest",
    "Correction",
    "Corroboration",
    "Coverage",
    "Digest",
    "Downgrade",
    "Embedding",
    "EncoderReference",
    "Evidence",
    "Fix",
    "GroupAttributes",
    "Incident",
    "Label",
    "LanguageModel",
    "LanguageModelDay",
    "MergeProposal",
    "Message",
    "Note",
    "OwnTheme",
    "PassedOver",
    "Pattern",
    "Publication",
    "Remedy",
    "Report",
    "ReportAssessment",
    "SafetyEntry",
    "SecondLink",
    "Settled",
]
