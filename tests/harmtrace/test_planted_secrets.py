"""A secret in every declared field, sought as every role wherever the site gives anything out."""

import io
import zipfile
from base64 import b64decode
from collections import defaultdict
from copy import copy

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client
from PIL import Image

from core.actors import COMMAND, reporter
from core.jobs import runner
from core.webhooks.services import add_webhook
from incidents.alerts import digest
from incidents.assessment import names
from incidents.attachments import uploads
from incidents.fields import FIELDS, Audience, Masking
from incidents.reporters import services as reporters
from incidents.reports import backlog
from incidents.triage import dialogue
from incidents.triage import services as triage
from monitoring.deadlines import services as deadlines
from supplychain.standards import proposals
from tests import build
from tests.harmtrace import routes
from tests.harmtrace.test_who_sees_what import INSIDE, TABLE, World
from tests.reporting import dump

TYPED = [name for name, field in FIELDS.items() if field.max_length]
SHARED = {"share_with_providers": True, "share_with_researchers": True}
KINDS = {"private": {}, "shared": SHARED, "masked": SHARED, "unrouted": SHARED}
HIDING = ("masked", "unrouted")
MORE_QUERIES = ("?words=true", "?text=true")
WITH_QUERIES = ("bundle", "package")


class Planted(World):
    """Each typed field holds a word, and what masking must take out: an address, a name that only
    a later message gives away, and the phrase that is hidden."""

    def furnish(self):
        self.readers = {}  # of each secret: the only roles that may be shown it
        self.planted = {kind: self.file_report(kind) for kind in KINDS}
        self.propose()
        super().furnish()
        self.serious = deadlines.mark_serious(
            actor=COMMAND, incident=self.incident, facts=["eu", "health"]
        )
        self.serious_told = deadlines.tell_provider(
            actor=COMMAND, mark=self.serious, provider=build.organisation("basis")
        )

    def allow(self, secret, name, kind, *, is_detail=False):
        inside = {"operator"} if kind == "unrouted" else INSIDE
        outside = {"researcher", "provider"} if KINDS.get(kind) else set()
        readers = {
            Audience.REPORTER: set(),
            Audience.OPERATOR: {"operator"},
            Audience.INSIDE: inside,
            Audience.READERS: inside | outside,
            Audience.PUBLIC: {*routes.EVERYONE, *KINDS},
        }[FIELDS[name].audience]
        if is_detail:
            readers = set() if kind in (*HIDING, "proposal") else readers & inside
        secret = (secret.encode() if isinstance(secret, str) else secret).lower()
        self.readers[secret] = self.readers.get(secret, set()) | readers | ({kind} & set(KINDS))

    def words(self, name, kind):
        word = f"{name.replace('_', '')}{kind}word"
        if name == "email":
            word += "@example.org"
        self.allow(word, name, kind)
        if FIELDS[name].masking in (Masking.NONE, Masking.ENCRYPTED):
            return word
        details = [f"{name}.{kind}@example.net"]
        details += [f"Otto{kind}"] * (kind in KINDS) + [f"hide{kind}word"] * (kind in HIDING)
        for detail in details:
            self.allow(detail, name, kind, is_detail=True)
        return f"{word} for {' and '.join(details)}"

    def file_report(self, kind):
        typed = [name for name in TYPED if FIELDS[name].audience is not Audience.PUBLIC]
        unused = {"hide"} if kind not in HIDING else set()
        unused |= {"contest"} if kind == "unrouted" else {"product"}
        said = {name: self.words(name, kind) for name in typed if name not in unused}
        message, contest = said.pop("message"), said.pop("contest", None)
        said["transcript"] = [{"role": "user", "text": said["transcript"]}]
        # A report that names another model is not passed on to the referred model's provider.
        said["gen_ai"] = {"operation.name" if kind == "shared" else "request.model": said["gen_ai"]}
        said["hide"] = [said["hide"]] if kind in HIDING else []
        report = build.report(
            None if kind == "unrouted" else self.deployment,
            **said,
            **KINDS[kind],
            severity=4,
            attributes={"ethnicity": "mena"},
        )
        self.allow('"ethnicity": "mena"', "attributes", kind)
        picture = io.BytesIO()
        Image.new("RGB", (9, 9 + len(self.readers))).save(picture, "PNG")
        files = uploads.clean([SimpleUploadedFile("a.png", picture.getvalue())])
        holder = reporter(report.pk)
        dialogue.add_to_report(actor=holder, text=f"My name is Otto{kind}. {message}", files=files)
        self.allow(report.attachments.get().path.read_bytes(), "files", kind, is_detail=True)
        if contest:
            incident = build.incident(report)
            triage.dismiss(actor=COMMAND, incident=incident, reason="other", note="Not ours.")
            dialogue.contest_decision(actor=holder, reason=contest)
            build.join(self.incident, report)
        return report

    def propose(self):
        public = [name for name in TYPED if FIELDS[name].audience is Audience.PUBLIC]
        said = {name: self.words(name, "proposal") for name in public}
        self.own_proposal = proposals.propose(deployment=self.deployment, stake="affected", **said)
        proposals.publish(actor=self.people["operator"], proposal=self.own_proposal[0])

    def urls(self, role, table):
        """Each route that admits the role, and each that names a report, with every planted one.

        `test_who_sees_what` shows that the others refuse it.
        """
        for route in table:
            allowed = route.methods.get("get", route.methods.get("post"))
            is_read = "get" in route.methods or route.name.endswith("_action")
            names_report = {routes.REPORT, "@shared.pk"} & set(route.arguments)
            if is_read and (names_report or role in (allowed or ())):
                yield from self.variants(route)

    def variants(self, route):
        for report in self.planted.values():
            world = copy(self)
            world.report = world.shared = report
            world.file = report.attachments.first() or self.file
            yield (url := world.url(route))
            if any(word in route.name for word in WITH_QUERIES):
                yield from (url.partition("?")[0] + query for query in MORE_QUERIES)
            if "rule" in route.arguments:
                yield from (f"{url}?contest={contest.pk}" for contest in report.contests.all())

    def clients(self):
        """Each role's client and addresses. A planted report's kind stands for its reporter."""
        for role in routes.EVERYONE:
            yield role, self.client(role), self.urls(role, TABLE)
        own = [route for route in TABLE if route.methods.get("get") == routes.REPORTER]
        for kind, report in self.planted.items():
            client = Client(headers={"Authorization": f"Receipt {report.receipt}"})
            client.post("/receipt/", {"receipt": report.receipt})
            yield kind, client, self.urls("reporter", own)


def unpacked(content):
    if content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    if content.startswith(b"c2sp.org/tlog-proof"):
        return b64decode(content.split()[2])
    return content


def given_out(world, mails, hooks):
    """All that the site gives anyone: to whom, where, and what."""
    digest.send_if_due()
    runner.drain(["grouping", "default", "outbound"])
    for role, client, urls in world.clients():
        for url in sorted(set(urls)):
            response = client.get(url)
            assert response.status_code != 500, (role, url)
            yield role, url, unpacked(response.getvalue())
    exported = io.StringIO()
    call_command("export_reports", deployment=world.deployment.slug, stdout=exported)
    yield "operator", "export_reports", exported.getvalue().encode()
    roles = {actor.user.email: role for role, actor in world.people.items()}
    for mail in mails:
        role = roles.get(mail.to[0], "public")
        yield role, f"the mail “{mail.subject}”", f"{mail.subject} {mail.body}".encode()
    for path, _, body in hooks:
        yield "provider" if "provider" in path else "deployer", f"the webhook {path}", body


def sightings(world, mails, hooks):
    seen = defaultdict(list)
    for role, where, content in given_out(world, mails, hooks):
        content = content.lower()
        for secret in world.readers:
            if secret in content:
                seen[secret, role].append(where)
    return seen


@pytest.mark.slow
def test_each_field_reaches_its_declared_audience_and_nobody_once_erased(
    deployment, team, receiver, mailoutbox, settings
):
    settings.DIGEST_HOUR = 0
    hook = f"http://127.0.0.1:{receiver.server_port}"
    add_webhook(actor=COMMAND, organisation=build.organisation("basis"), url=f"{hook}/provider")
    world = Planted(deployment, team, hook)
    seen = sightings(world, mailoutbox, receiver.requests)
    leaks = [
        f"{role} is shown {secret[:40]} by {places[:3]}"
        for (secret, role), places in seen.items()
        if role not in world.readers[secret]
    ]
    assert not leaks, "\n".join(leaks)
    # The secrets must be findable, or their absence would prove nothing.
    assert mailoutbox and receiver.requests
    unseen = {s for s, readers in world.readers.items() if readers} - {secret for secret, _ in seen}
    assert unseen <= {b"contest.masked@example.net"}  # a receipt does not repeat a contest
    assert all((b"textsharedword", role) in seen for role in world.readers[b"textsharedword"])

    deadlines.withdraw(actor=COMMAND, mark=world.serious, reason="So that erasure need not wait.")
    deadlines.withdraw(actor=COMMAND, mark=world.serious_told, reason="Likewise.")
    for report in world.planted.values():
        assert reporters.erase_report(actor=reporter(report.pk))
    proposals.withdraw(proposal=world.own_proposal[0], code=world.own_proposal[1])
    mailoutbox.clear()
    receiver.requests.clear()
    assert sightings(world, mailoutbox, receiver.requests) == {}
    stored = dump().lower().encode()
    assert [secret for secret in world.readers if secret in stored] == []


class Waiting(Planted):
    """Each report holds a name with no cue, and has not been read for names."""

    def file_report(self, kind):
        name = {"private": "Sarah Johnson", "shared": "Daniel Okafor"}.get(kind, "Maria Gonzalez")
        text = f"The tutor mocked {name} in front of the class."
        report = build.report(
            None if kind == "unrouted" else self.deployment,
            text,
            summary=text,
            transcript=[{"role": "assistant", "text": text}],
            wish=text,
            severity=4,
            masked_only=kind in HIDING,
            is_masked=False,
            **KINDS[kind],
        )
        self.allow(name.split()[1], "text", kind, is_detail=True)
        dialogue.add_to_report(actor=reporter(report.pk), text=text)
        if report.deployment:
            build.join(self.incident, report)
        return report


@pytest.mark.slow
def test_a_name_with_no_cue_reaches_no_reader_of_masked_text_before_or_after_the_job(
    deployment, team, receiver, mailoutbox, settings, monkeypatch
):
    settings.DIGEST_HOUR = 0
    hook = f"http://127.0.0.1:{receiver.server_port}"
    add_webhook(actor=COMMAND, organisation=build.organisation("basis"), url=f"{hook}/provider")

    def check(*, is_masked):
        assert {build.fresh(r).masked.is_ready for r in world.planted.values()} == {is_masked}
        seen = sightings(world, mailoutbox, receiver.requests)
        assert {key: seen[key] for key in seen if key[1] not in world.readers[key[0]]} == {}
        assert {(b"okafor", "deployer"), (b"gonzalez", "masked")} <= seen.keys()

    with monkeypatch.context() as patch:
        patch.setattr(names, "mask", lambda reports: None)
        world = Waiting(deployment, team, hook)
        check(is_masked=False)
    backlog.owe_all()
    runner.drain(["grouping"])
    check(is_masked=True)
