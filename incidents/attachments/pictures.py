"""Writing a picture's pixels to a new file, which leaves its metadata behind."""

from io import BytesIO

from PIL import Image, ImageOps, ImageSequence
from pillow_heif import register_heif_opener

from incidents.attachments import TooLong

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

FORMATS = ["PNG", "JPEG", "WEBP", "GIF", "HEIF", "AVIF"]
PHOTOS = {"JPEG", "MPO", "HEIF"}  # their further frames are previews and depth maps
MAX_PIXELS = 51_000_000  # a phone's "50 megapixels" are a few more
MAX_FRAMES = 1_000
MAX_ANIMATED_PIXELS = 300_000_000  # of all frames together


def rewrite(content: bytes) -> tuple[bytes, str]:
    """The new file and its media type."""
    output = BytesIO()
    with Image.open(BytesIO(content), formats=FORMATS) as image:
        if image.width * image.height > MAX_PIXELS:
            raise ValueError("too many pixels")
        if image.format not in PHOTOS and getattr(image, "is_animated", False):
            _write_animation(image, output)
            return output.getvalue(), "image/webp"
        is_photo = image.format in {*PHOTOS, "AVIF"} and not image.has_transparency_data
        ImageOps.exif_transpose(image, in_place=True)
        pixels = _in_eight_bits(image).convert("RGB" if is_photo else "RGBA")
    kind = "jpeg" if is_photo else "png"
    pixels.info = {}
    pixels.save(output, kind, quality=90, compress_level=3)
    return output.getvalue(), f"image/{kind}"


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow converts 16-bit grey by clipping, which turns nearly all of it white."""
    if not image.mode.startswith("I"):
        return image
    scaled = image.point(lambda grey: grey / 257).convert("L")
    scaled.info = {}
    return scaled


def _write_animation(image: Image.Image, output: BytesIO) -> None:
    """As WebP, the one format that Pillow writes without holding every frame."""
    durations: list[int] = []
    pixels = 0
    for frame in ImageSequence.Iterator(image):
        pixels += frame.width * frame.height
        if pixels > MAX_ANIMATED_PIXELS or len(durations) == MAX_FRAMES:
            raise TooLong
        frame.load()
        durations.append(int(frame.info.get("duration") or 100))
    image.seek(0)
    image.save(
        output,
        "webp",
        save_all=True,
        duration=durations,
        background=(0, 0, 0, 0),
        lossless=True,
        quality=0,
        method=0,
    )
