"""The part of `verify_log` that reads uploaded files."""

import hashlib

from incidents.models import Attachment


def first_fault() -> str:
    for attachment in Attachment.objects.iterator():
        try:
            with attachment.path.open("rb") as file:
                is_same = hashlib.file_digest(file, "sha256").hexdigest() == attachment.sha256
            fault = "" if is_same else "was altered"
        except OSError:
            fault = "is missing"
        # Its report may have been erased while this ran.
        if fault and Attachment.objects.filter(pk=attachment.pk).exists():
            return f"File {attachment.pk} of report {attachment.report_id} {fault}."
    return ""
