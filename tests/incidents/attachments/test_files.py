"""Attached files keep all that they show, and nothing else."""

import io
import zlib

import pikepdf
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from pikepdf import Array, Dictionary, Name
from PIL import Image, ImageSequence

from core.actors import reporter
from core.errors import Refused
from core.jobs import queue
from incidents.attachments import pdfs, pictures, uploads
from incidents.models import Attachment
from incidents.triage import dialogue
from tests import build

SECRET = "Hiddenwords"


def saved(image, kind, **options):
    image.save(output := io.BytesIO(), kind, **options)
    return output.getvalue()


def exif(**tags):
    notes = Image.Exif()
    notes.update({0x013B: SECRET, **{int(tag[1:], 16): value for tag, value in tags.items()}})
    return notes.tobytes()


def clean(content):
    [file] = uploads.clean([SimpleUploadedFile("file", content)])
    return file


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_a_recording_keeps_its_frames_and_their_times(kind):
    first, *rest = (Image.new("RGB", (30, 20), colour) for colour in ("red", "blue", "lime"))
    notes = {"comment": SECRET, "exif": exif(), "lossless": True}
    file = clean(
        saved(first, kind, save_all=True, append_images=rest, duration=[50, 900, 200], **notes)
    )
    frames = [
        (frame.convert("RGB").getpixel((5, 5)), frame.info["duration"])
        for frame in ImageSequence.Iterator(Image.open(io.BytesIO(file.content)))
    ]
    assert frames == [((255, 0, 0), 50), ((0, 0, 255), 900), ((0, 255, 0), 200)]
    assert SECRET.encode() not in file.content


def test_a_recording_past_the_limit_is_refused_and_not_cut_short(monkeypatch):
    monkeypatch.setattr(pictures, "MAX_FRAMES", 2)
    first, *rest = (Image.new("L", (3, 3), grey) for grey in (0, 99, 200))
    with pytest.raises(Refused, match="part of the recording"):
        clean(saved(first, "GIF", save_all=True, append_images=rest))


def test_sixteen_bit_grey_keeps_its_shades():
    file = clean(saved(Image.new("I;16", (4, 4), 100 * 257), "PNG"))
    assert Image.open(io.BytesIO(file.content)).getpixel((0, 0)) == (100, 100, 100, 255)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
def test_a_phones_photo_is_taken_upright_and_without_its_notes(kind):
    file = clean(saved(Image.new("RGB", (128, 64), "teal"), kind, exif=exif(x0112=6)))
    assert (file.media_type, Image.open(io.BytesIO(file.content)).size) == ("image/jpeg", (64, 128))
    assert SECRET.encode() not in file.content


def document():
    """Has the secret wherever programs put things that a page does not show."""
    pdf, photo = pikepdf.new(), Image.new("RGB", (16, 16), "teal")
    page = pdf.add_blank_page().obj
    jpeg = saved(photo, "JPEG", exif=exif(), comment=SECRET, progressive=True) + SECRET.encode()

    def image(content, packing, **more):
        shape = {"Width": 16, "Height": 16, "BitsPerComponent": 8, "ColorSpace": Name.DeviceRGB}
        return pdf.make_stream(content, Subtype=Name.Image, Filter=packing, **shape | more)

    def form(words):
        content = f"BT /F 9 Tf ({words}) Tj ET".encode()
        return pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 99, 20], Maker=SECRET)

    layer = pdf.make_indirect(Dictionary(Type=Name.OCG, Name=SECRET))
    pdf.Root.OCProperties = Dictionary(OCGs=[layer], D=Dictionary(OFF=[layer]))
    profile = Array([Name.ICCBased, pdf.make_stream(SECRET.encode(), N=3)])
    page.Resources = Dictionary(
        Font=Dictionary(F=Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Courier)),
        Properties=Dictionary(Off=layer),
        XObject=Dictionary(
            Listed=image(jpeg, [Name.DCTDecode], ColorSpace=profile),
            Packed=image(zlib.compress(jpeg), [Name.FlateDecode, Name.DCTDecode]),
            Wavelet=image(saved(photo, "JPEG2000", comment=SECRET), Name.JPXDecode),
            Unused=form(SECRET),
        ),
    )
    page.Contents = pdf.make_stream(
        f"% {SECRET}\n/Figure <</Alt ({SECRET})>> BDC /Listed Do /Packed Do /Wavelet Do EMC "
        f"/OC /Off BDC BT ({SECRET}) Tj ET EMC BT /F 9 Tf (Shownwords) Tj ET "
        f"BI /W 16 /H 16 /BPC 8 /CS /RGB /F [/AHx /DCT] ID {jpeg.hex()}> EI".encode()
    )
    signer = Dictionary(Name=SECRET, Location=SECRET, Contents=SECRET)
    look = {"Rect": [0, 0, 99, 20], "F": 4, "T": SECRET}
    signature = pdf.make_indirect(Dictionary(Subtype=Name.Widget, FT=Name.Sig, V=signer, **look))
    remark = Dictionary(Subtype=Name.FreeText, AP=Dictionary(N=form("Remarkwords")), **look)
    page.Annots = [signature, pdf.make_indirect(remark)]
    pdf.Root.AcroForm = Dictionary(Fields=[signature])
    pdf.Root.StructTreeRoot = Dictionary(K=Dictionary(Alt=SECRET))
    pdf.docinfo.Author = page.SomethingNew = SECRET
    pdf.attachments["notes.txt"] = SECRET.encode()
    pdf.save(output := io.BytesIO())
    return output.getvalue()


def unpacked(content):
    with pikepdf.open(io.BytesIO(content)) as pdf:
        level = pikepdf.StreamDecodeLevel.generalized
        pdf.save(output := io.BytesIO(), compress_streams=False, stream_decode_level=level)
    return output.getvalue()


def test_a_pdf_keeps_what_its_pages_show_and_nothing_else():
    assert SECRET.encode() in unpacked(document())
    content = clean(document()).content
    assert SECRET.encode() not in unpacked(content)
    assert b"Shownwords" in unpacked(content) and b"Remarkwords" in unpacked(content)
    with pikepdf.open(io.BytesIO(content)) as pdf:
        drawn = pdf.pages[0].Resources.XObject.values()
        photos = [item.read_raw_bytes() for item in drawn if item.Subtype == Name.Image]
    colours = [Image.open(io.BytesIO(photo)).getpixel((8, 8)) for photo in photos]
    assert colours == [pytest.approx((0, 128, 128), abs=3)] * 4


def test_a_pdf_that_unpacks_to_too_much_is_refused():
    pdf = pikepdf.new()
    for _ in range(2):
        pdf.add_blank_page().obj.Contents = pdf.make_stream(b" " * pdfs.MAX_DRAWING_BYTES)
    pdf.save(output := io.BytesIO())
    with pytest.raises(Refused, match="Send only the pages"):
        clean(output.getvalue())


def test_a_pdf_that_an_earlier_release_stored_is_rewritten(deployment):
    files = [uploads.CleanFile(document(), "application/pdf")]
    dialogue.add_to_report(actor=reporter(build.report(deployment).pk), text="", files=files)
    old = Attachment.objects.get()
    queue.enqueue("mend_pdfs")
    build.run_jobs()
    content = unpacked(build.fresh(old).path.read_bytes())
    assert SECRET.encode() not in content and b"Shownwords" in content
    assert not old.path.exists()
