"""The events of a language model's work, and of people's answers to it."""

from core.log.kinds import EventKind

LANGUAGE_MODEL_RETRIED = EventKind("language_model.retried")
LANGUAGE_MODEL_TRIED = EventKind("language_model.tried")
MERGE_DECLINED = EventKind(
    "merge.declined",
    "Kept #{source} and #{target} apart, against a language model's proposal.",
    inside_only=True,
)
MERGE_PROPOSED = EventKind("merge.proposed")
REPORT_SUMMARISED = EventKind("report.summarised")
