"""Each parser that we wrote gives a result or a clear refusal, whatever it is fed."""

import io
import json
import zipfile
from collections import Counter
from datetime import date

import pikepdf
import pytest
import yaml
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from hypothesis import strategies as st
from openpyxl import Workbook

from audit.bundles import selectors as bundles
from audit.offline import formats, verify
from core.actors import COMMAND, reporter
from core.errors import Refused
from core.files import documents
from core.files.tables import TableError, open_table, preview_table
from core.files.tables.dates import ORDERS, read_date
from core.log import notes, tree
from incidents import transcripts
from incidents.attachments import uploads
from incidents.catalogue import files as catalogues
from incidents.engine.text.masking import mask
from incidents.intake import imports, telemetry
from monitoring.engine.outcomes import RATIO
from monitoring.evaluations.cards import comparison, layout, reading
from monitoring.evaluations.outcomes import table as outcomes
from monitoring.evaluations.retests import results
from supplychain.imports.ai_models import import_models
from tests import build
from tests.faults import fuzzing
from tests.faults.fuzzing import damaged, reshaped
from tests.incidents.catalogue import samples
from tests.monitoring.evaluations.samples import CARD, auditor, upload
from tests.reporting import photo

pytestmark = pytest.mark.slow

ROWS = [
    ["id", "date", "version", "text"],
    ["1", "2024-03-05", "1.0", 'It said "no",\nthen froze.'],
    ["2", "25/03/2024", "", "Le céleri était faux"],
]
MODEL = {"type": "machine-learning-model", "name": "tuned", "group": "owl", "version": "2"}
BOM = {
    "bomFormat": "CycloneDX",
    "specVersion": "1.6",
    "metadata": {"supplier": {"name": "Owl"}, "component": MODEL | {"bom-ref": "a"}},
    "components": [
        MODEL
        | {
            "name": "small",
            "bom-ref": "b",
            "purl": "pkg:huggingface/owl/small@1",
            "authors": [{"name": "Owl"}],
            "pedigree": {"ancestors": [MODEL | {"name": "base"}]},
            "externalReferences": [{"type": "vcs", "url": "https://huggingface.co/owl/small"}],
            "modelCard": {"properties": [{"name": "base_model", "value": "owl/root"}]},
        }
    ],
    "dependencies": [{"ref": "a", "dependsOn": ["b"]}],
}
MODEL_CARD = {"base_model": ["owl/a", "owl/b"], "base_model_relation": "", "library_name": "peft"}
PERSONAL = "I am Ana Ruiz, ana@example.org, +44 7700 900123, 12 High Street, 4111 1111 1111 1111."


def survives(read, inputs, *refusals, count=150):
    """Some inputs must be read and some refused, or the damage would prove nothing."""
    seen = Counter()

    @fuzzing.each(inputs, count)
    def feed(given):
        try:
            with fuzzing.no_hang():
                read(given)
        except refusals as error:
            assert str(error).strip()
            seen["refused"] += 1
        else:
            seen["read"] += 1

    assert seen["read"] and (seen["refused"] or not refusals), seen


def storable(value):
    assert "\\u0000" not in json.dumps(value, default=str).replace("\\\\", "")
    json.dumps(value, default=str, ensure_ascii=False, allow_nan=False).encode()


def packed(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def workbooks(rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    del parts["docProps/core.xml"]  # it holds the time
    sheet = "xl/worksheets/sheet1.xml"
    return damaged(packed(parts)) | damaged(parts[sheet]).map(lambda s: packed(parts | {sheet: s}))


def as_yaml(value):
    return yaml.safe_dump(value).encode()


def undone(service):
    def call(given):
        with transaction.atomic():
            service(given)
            transaction.set_rollback(True)

    return call


def test_tables_of_reports(deployment, tmp_path):
    path, text = tmp_path / "table", samples.saved(ROWS)

    def read(data):
        path.write_bytes(data)
        storable(preview_table(path, imports.COLUMNS, max_bytes=10**6).rows)
        rows = open_table(path, imports.COLUMNS, max_bytes=10**6)
        imports.import_reports(
            actor=COMMAND, deployment=deployment, rows=rows, on_rejected=lambda *why: storable(why)
        )

    texts = damaged(text, text.encode("utf-16"), text.replace(",", ";").encode("cp1252"))
    survives(undone(read), texts | workbooks(ROWS), TableError)


def test_dates():
    def read(given):
        assert isinstance(read_date(given[0].decode(errors="replace"), given[1]), date | None)

    texts = damaged("2024-03-05T10:00:00Z", "5th of March 24", "3/5/24 1:30 pm", "45356", "N/A")
    survives(read, st.tuples(texts, st.sampled_from([None, *ORDERS])), ValueError, count=400)


def test_documents():
    text = "a: &x [1, .nan, 2024-03-05, 0x1f, 1:30]\nb: {<<: {c: *x}}\n? d\n: !!float 1\ne: |\n  f"
    inputs = damaged(text, text.encode("utf-16")) | fuzzing.documents(BOM)

    def read(data):
        storable(documents.parse(documents.read_text(io.BytesIO(data))))

    survives(read, inputs, Refused, count=300)


def test_boms(site):
    read = undone(lambda data: import_models(actor=COMMAND, file=io.BytesIO(data)))
    survives(read, fuzzing.documents(BOM), Refused)


def test_model_cards(site):
    def card(value):
        return b"---\n" + as_yaml(value) + b"---\n# A model\n"

    read = undone(lambda data: import_models(actor=COMMAND, file=io.BytesIO(data), name="owl/c"))
    survives(read, reshaped(MODEL_CARD).map(card) | damaged(card(MODEL_CARD)), Refused)


def test_catalogues(tmp_path):
    tables = [samples.AIID, samples.AIAAIC, samples.MIT, samples.DUPLICATES]
    tables_saved = list(map(samples.saved, tables))
    path = tmp_path / "catalogue"

    def read(data):
        path.write_bytes(data)
        for item in catalogues.items(path):
            storable(vars(item))

    def with_cell(table, row, column, text):
        rows = [list(cells) for cells in table]
        rows[-row][column % len(rows[-row])] = text
        return samples.saved(rows).encode(errors="surrogatepass")

    cells = st.sampled_from([*fuzzing.TEXTS, *map(json.dumps, fuzzing.VALUES)])
    inputs = st.one_of(
        damaged(*tables_saved),
        st.builds(with_cell, st.sampled_from(tables), st.integers(1, 2), st.integers(0, 9), cells),
        fuzzing.documents(samples.avid(urls=["https://example.org/a"])),
        damaged(packed({"incidents.csv": tables_saved[0], "a.json": samples.avid_file()})),
    )
    survives(read, inputs, Refused, TableError, count=300)


def test_fairness_cards():
    sound = reading.read(io.BytesIO(CARD))

    def read(data):
        card = reading.read(io.BytesIO(data))
        storable([card, reading.cautions(card), layout.as_json(card)])
        layout.sections(card)
        comparison.compare(card, sound)

    survives(read, damaged(CARD) | fuzzing.documents(sound), Refused)


def test_retest_results():
    case = {"case": 1, "before": "fail", "after": "pass"}
    inputs = damaged("case,before,after\n1,fail,pass\n2,failed,\n") | fuzzing.documents(case)
    survives(lambda data: results.read(upload(data)), inputs, Refused)


def test_outcome_tables():
    inputs = damaged("group,outcome\n" + "a,1\nb,0\na,no\nb,yes\n" * 2)
    survives(lambda data: outcomes.count(upload(data), outcomes.Layout(), RATIO), inputs, Refused)


def test_transcripts():
    message = {"role": "user", "parts": [{"type": "text", "content": "Hello"}]}
    fields = {
        "gen_ai.request.model": "owl",
        "gen_ai.input.messages": [message, {"role": "tool", "content": "Done"}],
        "gen_ai.output.messages": json.dumps([message]),
    }

    def check(turns):
        assert all(turn["role"] in transcripts.ROLES and turn["text"] for turn in turns)

    survives(lambda given: check(telemetry.read(given)[1]), reshaped(fields))
    pasted = damaged("Me: hello\nAI said: no\n tú: ¿qué?").map(lambda d: d.decode(errors="replace"))
    survives(lambda text: check(transcripts.from_pasted(text)), pasted)


def test_signed_notes():
    key, root = Ed25519PrivateKey.from_private_bytes(bytes(32)), bytes(range(32))
    text, verifier = notes.checkpoint_text("log", 7, root), notes.verifier_key("log", key)
    note = notes.sign(text, "log", key)

    def read(given):
        texts = (part.decode(errors="surrogateescape") for part in given)
        assert notes.read_checkpoint(*texts) == (7, root)

    sound_note, sound_key = st.just(note.encode()), st.just(verifier.encode())
    inputs = st.tuples(damaged(note) | sound_note, sound_key | damaged(verifier))
    survives(read, inputs, notes.BadNote, count=300)


def test_bundles_and_proofs(deployment, tmp_path, capsys):
    report = build.report(deployment)
    incident = build.incident(report)
    build.fix(incident)
    bundle = bundles.of_incident(auditor(deployment), incident, words=True)
    proof, path = bundles.proof_of_report(reporter(report.pk)), tmp_path / "evidence"

    def read(data):
        path.write_bytes(data)
        if verify.main([str(path), "--key", tree.verifier_key()]):
            raise Refused(capsys.readouterr().err)

    def sealed(body):
        """As a dishonest site would, so that the checks behind the seal are reached."""
        try:
            return json.dumps(formats.sealed(body, tree.sign)).encode()
        except ValueError:
            return json.dumps(body).encode()

    unsealed = {name: value for name, value in bundle.items() if name != "seal"}
    inputs = st.one_of(
        st.just(proof.encode()), damaged(json.dumps(bundle), proof), reshaped(unsealed).map(sealed)
    )
    survives(read, inputs, Refused)


def test_masking():
    def read(given):
        text, phrase = given
        masked = mask(f"{text.decode(errors='replace')} \n zoe@example.org", [phrase])
        assert "zoe@example.org" not in masked

    survives(read, st.tuples(damaged(PERSONAL), st.sampled_from(["Ana", "(", "\\", ".*", "İß"])))


@pytest.mark.parametrize("unit", ["a", "1", "1 ", "a.", "a@", "A ", "Aa ", "-", " ", "\n", "1-"])
def test_the_longest_transcript_of_one_repeated_piece_is_read_and_masked(unit, settings):
    text = "Me: x" + unit * (settings.MAX_TRANSCRIPT // len(unit)) + "! zoe@example.org"
    with fuzzing.no_hang():
        [turn] = transcripts.from_pasted(text)
        assert "zoe@example.org" not in mask(turn["text"])


@pytest.mark.filterwarnings("ignore:Image size", "ignore:Corrupt EXIF")
def test_uploads():
    pdf, file = pikepdf.new(), io.BytesIO()
    pdf.add_blank_page()
    pdf.docinfo["/Author"] = "Ana Photographer"
    pdf.save(file, deterministic_id=True)

    def read(data):
        [clean] = uploads.clean([SimpleUploadedFile("file", data)])
        assert clean.content

    pictures = [photo(kind).read() for kind in ("JPEG", "PNG", "WEBP", "GIF")]
    survives(read, damaged(file.getvalue(), *pictures), Refused)
