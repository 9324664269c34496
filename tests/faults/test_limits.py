"""Each limit from both sides, and a full disk, on an embedded site under a cap on memory."""

import io
import json
import resource
import subprocess
import sys
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.faults import machines
from tests.faults.reporters import Reporters, picture, send_form
from tests.servers import Site, running, wait_for

pytestmark = pytest.mark.slow

MB = 2**20
CAP = 2000 * MB  # of each process's writable memory, with the encoder loaded
READ_ALONE = """
import resource, sys
from pathlib import Path
resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)
from core.files.tables import Column, open_table
print(sum(1 for _ in open_table(Path(sys.argv[1]), [Column("text")], max_bytes=2**30)))
"""


class Capped(Site):
    def start(self, name, *command):
        process = super().start(name, *command)
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        return process

    def import_reports(self, path):
        arguments = ("import_reports", path, "--deployment", "bulk")
        code = self.start(path.name, self.program, *arguments).wait()
        path.unlink()
        return code, self.log(path.name)


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    site = Capped(tmp_path_factory.mktemp("capped"), OMP_NUM_THREADS="1")
    site.data = site.folder / "data"
    with machines.small_disk(site.data, 64), running(site):
        site.run("prepare_encoder")  # compiling it is no part of serving
        site.web = site.serve()
        for slug in ("chat", "bulk"):
            site.run("add_deployment", slug, "--deployer", "Acme")
        yield site
        assert "MemoryError" not in site.log("serve")


def post(site, **fields):
    body = {"deployment": "chat", "text": "It gave the wrong dose.", **fields}
    return site.request("/api/v1/reports/", body)


def form(site, files=(), **fields):
    return send_form(site, files, **{"text": "It lied to me.", "product": "chat", **fields})


def is_sent(answer):
    return answer[0] == 200 and "We have your report" in answer[1]


def test_a_text_of_20_000_characters(capped):
    text = ("It gave me the wrong dose 😟. " * 1000)[:19_999] + "!"
    status, answer = post(capped, text=text)
    assert status == 201 and is_sent(form(capped, text=text))
    wait_for(lambda: capped.state(answer["receipt"]) == "new")
    status, answer = post(capped, text=text + "!")
    assert status == 400 and "The limit is 20,000" in answer["text"][0]
    status, page = form(capped, text=text + "!")
    assert status == 400 and "The limit is 20,000" in page and text in page


def test_a_transcript_of_200_000_characters(capped):
    text = "誤った量です。" * 10_000 + "x" * 130_000
    assert post(capped, transcript=[{"role": "user", "text": text}])[0] == 201
    assert is_sent(form(capped, transcript=text))
    status, answer = post(capped, transcript=[{"role": "user", "text": text + "!"}])
    assert status == 400 and "The limit is 200,000" in answer["transcript"][0]
    status, page = form(capped, transcript=text + "!")
    assert status == 400 and "The limit is 200,000" in page and text in page


def test_a_json_body_of_1_mb(capped):
    body = {"deployment": "chat", "text": "It gave the wrong dose.", "padding": ""}
    room = MB - len(json.dumps(body))
    assert capped.request("/api/v1/reports/", body | {"padding": "x" * room})[0] == 201
    status, answer = capped.request("/api/v1/reports/", body | {"padding": "x" * (room + 1)})
    assert status == 413 and "1,048,576" in answer["detail"]


def test_five_files_of_10_mb(capped):
    largest = picture(700).ljust(10 * MB, b"\0")
    assert is_sent(form(capped, [largest] * 5))
    for files, limit in ([largest + b"\0"], "limit of 10 MB"), ([picture()] * 6, "at most 5 files"):
        status, page = form(capped, files)
        assert status == 400 and limit in page and "It lied to me." in page


def test_pictures_of_50_megapixels_at_the_same_time(capped):
    def blank(height):
        file = io.BytesIO()
        Image.new("1", (10_000, height)).save(file, "png")
        return file.getvalue()

    with ThreadPoolExecutor() as pool:
        assert all(map(is_sent, pool.map(form, [capped] * 3, [[blank(5100)]] * 3)))
    status, page = form(capped, [blank(5101)])
    assert status == 400 and "50 megapixels" in page


def test_an_import_of_500_mb(capped):
    """Most of each row is a column that is not imported, so the bytes are read but not encoded."""
    path = capped.folder / "largest.csv"
    with path.open("wb") as file:
        file.write(b"id,text,notes\n")
        for number in range(1000):
            file.write(f"{number},I was charged twice,".encode().ljust(MB // 2 - 1, b"x") + b"\n")
        file.truncate(500 * MB)
    alone = subprocess.run(
        [sys.executable, "-c", READ_ALONE, path], capture_output=True, check=True
    )
    assert int(alone.stdout) == 1000
    code, said = capped.import_reports(path)
    assert code == 0 and "1000 added, 0 already there, 0 rejected" in said, said
    assert [bool(row["incident"]) for row in capped.export("bulk")] == [True] * 1000


def test_an_import_of_one_byte_more_packed_or_not(capped):
    plain, packed = capped.folder / "over.csv", capped.folder / "over.xlsx"
    with plain.open("wb") as file:
        file.truncate(500 * MB + 1)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(plain, "xl/worksheets/sheet1.xml")
    for path in (plain, packed):
        code, said = capped.import_reports(path)
        assert code == 1 and "the limit is 500 MB" in said, said


def test_the_disk_that_holds_the_database_is_full(capped):
    reporters = Reporters(capped, "chat")
    fields = {"text": reporters.words(), "key": uuid.uuid4()}
    with reporters.filing(), machines.full(capped.data, capped.web):
        wait_for(lambda: reporters.setbacks)
        status, page = form(capped, [picture()], **fields)
        assert status in (503, 507) and fields["text"] in page
    assert set(reporters.setbacks) <= {503, 507}
    assert is_sent(form(capped, [picture()], **fields))
    for answer in reporters.acknowledged.values():
        wait_for(lambda receipt=answer["receipt"]: capped.state(receipt) == "new")
    stored = [row["text"] for row in capped.export("chat") if "It has happened" in row["text"]]
    assert sorted(stored) == sorted([*reporters.acknowledged, fields["text"]])
    assert "The log is intact" in capped.run("verify_log").stdout
