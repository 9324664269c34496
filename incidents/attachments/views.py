"""Serving an attachment: a rewritten picture inline, anything else as a download."""

from django.http import FileResponse
from django.shortcuts import get_object_or_404

from incidents.reports.visible import VisibleReport


def serve_attachment(visible_report: VisibleReport, attachment_id: int) -> FileResponse:
    file = get_object_or_404(visible_report.attachments, pk=attachment_id)
    return FileResponse(
        file.path.open("rb"),
        content_type=file.media_type,
        as_attachment=not file.is_image,
        filename=f"evidence-{file.pk}{file.path.suffix}",
        headers={"Content-Security-Policy": "default-src 'none'; sandbox"},
    )
