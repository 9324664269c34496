"""Copying what a PDF's pages show into a new PDF.

Only what is known to draw is copied, so that no author, signer, script, attachment or camera's
note comes along, wherever a program has put it. Keys and operators are ISO 32000's.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Stream
from PIL import Image

from incidents.attachments import TooLong
from incidents.attachments.pictures import MAX_PIXELS

MAX_PAGES = 1_000
MAX_DRAWING_BYTES = 16 * 2**20  # of all pages' instructions, unpacked
pikepdf.settings.set_qpdf_limits(
    flate_max_memory=MAX_DRAWING_BYTES, run_length_max_memory=MAX_DRAWING_BYTES
)

_KEYS = {
    "page": "Type Subtype MediaBox CropBox Rotate UserUnit Resources Group BBox Matrix",
    "stream": "Filter DecodeParms Predictor Colors Columns EarlyChange K Rows EndOfLine"
    " EncodedByteAlign EndOfBlock BlackIs1 JBIG2Globals ColorTransform",
    "image": "Width Height ColorSpace BitsPerComponent ImageMask Mask SMask Matte Decode"
    " Interpolate Intent",
    "graphics state": "LW LC LJ ML D RI OP op OPM BM CA ca AIS TK TR TR2 S G BC CS I",
    "colour": "WhitePoint BlackPoint Gamma Range",
    "function": "FunctionType Domain Size BitsPerSample Order Encode C0 C1 N Functions Bounds",
    "pattern": "PatternType PaintType TilingType XStep YStep Shading ShadingType ExtGState Coords"
    " Function Extend Background AntiAlias BitsPerCoordinate BitsPerFlag VerticesPerRow",
    "font": "Font BaseFont FirstChar LastChar Widths FontDescriptor Encoding BaseEncoding"
    " Differences ToUnicode DescendantFonts CIDSystemInfo Registry Ordering Supplement DW W DW2 W2"
    " CIDToGIDMap CMapName WMode UseCMap FontMatrix CharProcs FontName Flags FontBBox ItalicAngle"
    " Ascent Descent CapHeight StemV MissingWidth FontFile FontFile2 FontFile3 Length1 Length2"
    " Length3",
}
SAFE_KEYS = {f"/{key}" for keys in _KEYS.values() for key in keys.split()}
RESOURCES = ("/ExtGState", "/ColorSpace", "/Pattern", "/Shading", "/XObject", "/Font")
_OPERATORS = (
    "w J j M d ri i gs q Q cm m l c v y h re S s f F f* B B* b b* n W W* sh Do d0 d1"
    " CS cs SC SCN sc scn G g RG rg K k BT ET Tc Tw Tz TL Tf Tr Ts Td TD Tm T* Tj TJ ' \""
)
OPERATORS = set(_OPERATORS.split())
DEVICE_COLOURS = {1: Name.DeviceGray, 3: Name.DeviceRGB, 4: Name.DeviceCMYK}
# A JPEG's tables, frames and scans, and Adobe's note of how to read its colours.
JPEG_SEGMENTS = {*range(0xC0, 0xD0), *range(0xDA, 0xDE), 0xEE}
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd8\xff]")


def rewrite(content: bytes) -> bytes:
    output = BytesIO()
    with pikepdf.open(BytesIO(content)) as source, pikepdf.new() as target:
        if len(source.pages) > MAX_PAGES:
            raise TooLong
        # What was filled in, highlighted or stamped becomes part of the page.
        source.generate_appearance_streams()
        source.flatten_annotations("screen")
        copier = _Copier(source, target)
        for page in source.pages:
            target.pages.append(pikepdf.Page(copier.page(page)))
        if not target.pages:
            raise ValueError("no pages")
        target.save(output, deterministic_id=True)
    return output.getvalue()


class _Copier:
    def __init__(self, source: pikepdf.Pdf, target: pikepdf.Pdf) -> None:
        self.source, self.target = source, target
        self.copies: dict[tuple[int, int], Any] = {}
        self.bytes_left, self.pixels_left = MAX_DRAWING_BYTES, MAX_PIXELS
        layers: Any = source.Root.get("/OCProperties", {})
        self.layers_off = {layer.objgen for layer in layers.get("/D", {}).get("/OFF", [])}

    def page(self, page: pikepdf.Page) -> Any:
        self.page_resources = page.obj.get("/Resources", Dictionary())
        contents: Any = page.obj.get("/Contents", Array())
        parts = [contents] if isinstance(contents, Stream) else list(contents)
        joined = self.source.make_stream(b"\n".join(self.unpacked(part) for part in parts))
        copy: Any = self.target.make_indirect(Dictionary(Type=Name.Page))
        copy.Contents = self.target.make_stream(self.drawing(joined, page.obj, copy))
        return self.fill(copy, page.obj)

    def unpacked(self, stream: Any) -> bytes:
        content: bytes = stream.read_bytes()
        self.bytes_left -= len(content)
        if self.bytes_left < 0:
            raise TooLong
        return content

    def copy(self, item: Any) -> Any:
        if isinstance(item, Array):
            if len(item) == 2 and item[0] == Name.ICCBased:  # a profile names its device
                return DEVICE_COLOURS[int(item[1].N)]
            return Array([self.copy(part) for part in item])
        if isinstance(item, Stream):
            if item.objgen not in self.copies:
                self.stream(item, self.copies.setdefault(item.objgen, self.target.make_stream(b"")))
            return self.copies[item.objgen]
        if isinstance(item, Dictionary):
            if not item.is_indirect:
                return self.fill(Dictionary(), item)
            if item.objgen not in self.copies:
                self.copies[item.objgen] = self.target.make_indirect(Dictionary())
                self.fill(self.copies[item.objgen], item)
            return self.copies[item.objgen]
        if isinstance(item, pikepdf.String):  # as an indexed image's palette is
            return pikepdf.String(bytes(item))
        return Name(item) if isinstance(item, Name) else item

    def fill(self, copy: Any, item: Any) -> Any:
        for key in sorted(SAFE_KEYS & set(item.keys()) - set(copy.keys()) - {"/Resources"}):
            if key == "/CharProcs":
                glyphs = item[key].items()
                copy[key] = Dictionary({name: self.glyph(g, item, copy) for name, g in glyphs})
            elif key in ("/Registry", "/Ordering") or not isinstance(item[key], pikepdf.String):
                copy[key] = self.copy(item[key])
        return copy

    def glyph(self, stream: Any, font: Any, copy: Any) -> Any:
        self.unpacked(stream)
        return self.target.make_stream(self.drawing(stream, font, copy))

    def stream(self, item: Any, copy: Any) -> None:
        given = item.get("/Filter", Array())
        filters = [given] if isinstance(given, Name) else list(given)
        if item.get("/Subtype") == Name.Form or "/PaintType" in item:
            self.unpacked(item)
            content, packing = self.drawing(item, item, copy), None
        elif Name.DCTDecode in filters:
            content, packing = b"".join(_jpeg_parts(self.photo(item, filters))), Name.DCTDecode
        elif Name.JPXDecode in filters:
            content, packing = self.as_jpeg(self.photo(item, filters), copy), Name.DCTDecode
        else:
            copy.write(item.read_raw_bytes())
            self.fill(copy, item)
            return
        self.fill(copy, item).write(content, filter=packing)

    def photo(self, item: Any, filters: list[Any]) -> bytes:
        """The picture's own file, from inside whatever else packs it."""
        packed = self.source.make_stream(item.read_raw_bytes(), Filter=Array(filters[:-1]))
        if isinstance(item.get("/DecodeParms"), Array):
            packed.DecodeParms = Array(list(item.DecodeParms)[:-1])
        return packed.read_bytes()

    def as_jpeg(self, jpeg2000: bytes, copy: Any) -> bytes:
        with Image.open(BytesIO(jpeg2000), formats=["JPEG2000"]) as image:
            self.pixels_left -= image.width * image.height
            if self.pixels_left < 0:
                raise TooLong
            pixels = image.convert("L" if image.mode == "L" else "RGB")
        copy.ColorSpace, copy.BitsPerComponent = DEVICE_COLOURS[len(pixels.mode)], 8
        pixels.info = {}
        pixels.save(output := BytesIO(), "jpeg", quality=90)
        return output.getvalue()

    def drawing(self, stream: Any, owner: Any, copy: Any) -> bytes:
        """Its instructions, less tags and hidden layers. The resources that they use are copied."""
        resources = owner.get("/Resources", self.page_resources)
        kept, used, hiding = [], set(), [False]
        for step in pikepdf.parse_content_stream(stream):
            operator, operands = str(step.operator), list(step.operands)
            if operator in ("BMC", "BDC"):
                layer = _named(resources, "/Properties", operands[-1])
                hiding.append(hiding[-1] or self.is_off(layer))
            elif operator == "EMC":
                hiding = hiding[:-1] or [False]
            elif hiding[-1] and operator not in ("q", "Q"):
                continue
            elif isinstance(step, pikepdf.ContentStreamInlineImage):
                kept.append(self.inline_image(step.iimage, resources, copy))
            elif operator in OPERATORS:
                drawn = _named(resources, "/XObject", operands[0]) if operator == "Do" else None
                if not (drawn is not None and self.is_off(drawn.get("/OC"))):
                    used |= {str(name) for name in operands if isinstance(name, Name)}
                    kept.append(step)
        for kind in RESOURCES:
            for name in sorted(used & set(resources.get(kind, {}).keys())):
                _resources(copy, kind)[name] = self.copy(resources[kind][name])
        return pikepdf.unparse_content_stream(kept)

    def inline_image(self, image: Any, resources: Any, copy: Any) -> Any:
        """It becomes a resource, to be checked as other images are."""
        stream = self.source.make_stream(image.read_raw_bytes(), image.obj)
        stream.Subtype = Name.Image
        if (colours := _named(resources, "/ColorSpace", stream.get("/ColorSpace"))) is not None:
            stream.ColorSpace = colours
        name = Name(f"/Inline{len(self.copies)}")
        _resources(copy, "/XObject")[name] = self.copy(stream)
        return pikepdf.ContentStreamInstruction([name], pikepdf.Operator("Do"))

    def is_off(self, layer: Any) -> bool:
        if not isinstance(layer, Dictionary):
            return False
        members: Any = layer.get("/OCGs", layer)
        groups = list(members) if isinstance(members, Array) else [members]
        return bool(groups) and all(group.objgen in self.layers_off for group in groups)


def _named(resources: Any, kind: str, name: Any) -> Any:
    return resources.get(kind, {}).get(str(name)) if isinstance(name, Name) else None


def _resources(owner: Any, kind: str) -> Any:
    for key in ("/Resources", kind):
        if key not in owner:
            owner[key] = Dictionary()
        owner = owner[key]
    return owner


def _jpeg_parts(jpeg: bytes) -> Iterator[bytes]:
    """The segments that make the picture, wherever they stand among the camera's notes."""
    yield b"\xff\xd8"
    marker = _JPEG_MARKER.search(jpeg)
    while marker and (kind := marker[0][1]) != 0xD9:
        start = marker.start()
        end = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4])
        marker = _JPEG_MARKER.search(jpeg, end)
        if kind == 0xDA:  # a scan runs on to the next marker
            end = marker.start() if marker else len(jpeg)
        if kind in JPEG_SEGMENTS:
            yield jpeg[start:end]
    yield b"\xff\xd9"
