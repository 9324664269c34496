"""The job that rewrites the PDFs of an earlier release, which kept hidden details."""

import hashlib

from django.db import transaction

from core.actors import SYSTEM
from core.jobs import queue
from core.log import events
from incidents.attachments import services, uploads
from incidents.attachments.events import FILE_REWRITTEN
from incidents.models import Attachment
from incidents.reports.blanking import intact
from incidents.reports.locking import fresh_report


@queue.job("mend_pdfs")
def mend_pdfs(key: str) -> None:
    """Queue a job for each PDF, so that one that cannot be read holds up no other."""
    for pk in Attachment.objects.filter(media_type="application/pdf").values_list("pk", flat=True):
        mend_pdf.enqueue(pk)


@queue.job("mend_pdf", attempts=2)
def mend_pdf(key: str) -> None:
    if not (old := Attachment.objects.filter(pk=key).first()):
        return
    content = old.path.read_bytes()
    if hashlib.sha256(content).hexdigest() != old.sha256 or not intact(old):
        return  # it was tampered with, and `verify_log` must go on saying so
    with services.written([uploads.rewrite(content)]) as [new], transaction.atomic():
        new.pk, new.report, new.added_at = old.pk, fresh_report(old.report_id), old.added_at
        new.save()
        queue.enqueue("shred_file", old.name)
        data = {"report": old.report_id}
        events.record(SYSTEM, FILE_REWRITTEN, changed=[(new, "content")], data=data)
