"""Serving an attachment: a rewritten picture inline, anything else as a download."""

from django.http import FileResponse
from django.shortcuts import get_object_or_404

from incidents.reports.visible import Reading


def serve_attachment(reading: Reading, attachment_id: int) -> FileResponse:
    file = get_object_or_404(reading.attachments, pk=attachment_id)
    return FileResponse(
        file.path.open("rb"),
        content_type=file.media_type,
        as_attachment=not file.is_image,
        filename=f"evidence-{file.pk}{file.path.suffix}",
        headers={"Content-Security-Policy": "default-src 'none'; sandbox"},
    )
