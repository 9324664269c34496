"""The mail that tells operators how a language model did in its trial."""

from core.organisations.notices import Notice

TRIED = Notice(
    "language_model_tried",
    "How a newly set language model did in its trial (operators only)",
    "incidents/language_model/mail/tried.txt",
)
