import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from core.actors import COMMAND
from core.errors import Refused
from core.models import Event, Organisation
from supplychain.imports.ai_models import import_models
from supplychain.lineage import ai_models, services
from supplychain.models import AIModel, Deployment, Lineage
from tests import build
from tests.core.files.test_documents import BOMB

COMMIT = "a09a35458c702b33eeacc393d103063234e8bc28"
PAGE = [{"type": "model-card", "url": "https://huggingface.co/tin-owl/Hoot-7B/tree/main"}]


def model(name, *ancestors, **more):
    pedigree = {"pedigree": {"ancestors": list(ancestors)}} if ancestors else {}
    return {"type": "machine-learning-model", "name": name, **pedigree, **more}


def bom(*components, **more):
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6"}
    return json.dumps({**head, "components": list(components), **more})


def take(text, name="", actor=COMMAND, organisation=None):
    file = io.BytesIO(text.encode() if isinstance(text, str) else text)
    return import_models(actor=actor, file=file, name=name, organisation=organisation)


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def lineage():
    return set(Lineage.objects.values_list("child__name", "parent__name", "relation"))


def test_the_real_boms_import_once_and_their_ancestors_are_exported(site, public_data):
    run("add_deployment", "chat", "--deployer", "Acme", "--model", "qwen/qwen2.5-7b-instruct")
    build.report(Deployment.objects.get())
    events = []
    for _ in range(2):
        for path in (public_data / "mlbom").glob("*.json"):
            run("import_models", path)
        events.append(Event.objects.count())
    assert events[0] == events[1]
    assert {item.name for item in AIModel.objects.all()} == {
        "black-forest-labs/FLUX.1-dev",
        "meta-llama/Llama-3.2-1B-Instruct",
        "qwen/qwen2.5-7b-instruct",
        "Qwen/Qwen2.5-7B",
    }
    assert ",Qwen/Qwen2.5-7B" in run("export_reports", "--deployment", "chat")


def test_a_deployer_keeps_its_spelling_though_its_model_was_imported_first(site):
    take(bom(model("tin-owl/Hoot-7B")))
    for slug, name in ("one", "Tin Owl, Inc."), ("two", "tinowl"):
        said = run("add_deployment", slug, "--deployer", name, "--model", "tin-owl/Hoot-7B")
        assert "run by Tin Owl, Inc.," in said


def test_the_cyclonedx_vectors_are_accepted_or_refused_as_named(site, public_data):
    for path in sorted((public_data / "vectors/cyclonedx").glob("*.json")):
        if path.name.startswith("valid"):
            run("import_models", path)
        else:
            with pytest.raises(CommandError, match=r"not valid CycloneDX 1\.6: at \$\.\w"):
                run("import_models", path)
    names = {item.name for item in AIModel.objects.all()}
    assert names == {"CompVis/stable-diffusion", "meta-llama/Llama-2-7b"}


@pytest.mark.parametrize(
    "component",
    [
        model("tin-owl/Hoot-7B", version=COMMIT, supplier={"name": "Someone"}),
        model(f"tin-owl/Hoot-7B@{COMMIT}"),
        model("https://huggingface.co/tin-owl/Hoot-7B"),
        model("Hoot-7B", group="tin-owl", publisher="Someone"),
        model("Hoot-7B", supplier={"name": "Tin Owl, Inc."}),
        model("Hoot-7B", supplier={"name": "Hugging Face"}, author="Tin Owl <ml@example.org>"),
        model("Hoot-7B", authors=[{"name": "tin-owl"}]),
        model("Hoot-7B", publisher="Tin Owl"),
        model("models/Hoot-7B", group="tin-owl"),
        model("Hoot-7B", supplier={"name": "Owl Works", "url": ["https://huggingface.co/tin-owl"]}),
        model("Hoot-7B", author="https://huggingface.co/tin-owl"),
        model("Hoot-7B", group=None, author="tin-owl", licenses=[{"license": {"id": "llama3"}}]),
        model("Hoot", purl=f"pkg:huggingface/tin-owl/hoot-7b@{COMMIT}"),
        model("Hoot-7B", purl="pkg:generic/tin-owl%2FHoot-7B@1.0"),
        model("Hoot-7B", author="A. Person", externalReferences=PAGE),
        model("Hoot (7 billion)", author="A. Person", externalReferences=PAGE),
    ],
)
def test_a_bom_and_a_card_arrive_at_the_same_name(site, component):
    take(bom(component))
    take("---\nbase_model: basis/one\n---\n# Hoot", "tin-owl/Hoot-7B")
    names = [item.name.lower() for item in AIModel.objects.all()]
    assert (sorted(names), Organisation.objects.count()) == (["basis/one", "tin-owl/hoot-7b"], 2)


def test_a_base_models_page_does_not_rename_its_fine_tune(site):
    [found] = take(bom(model("tuned", group="acme", externalReferences=PAGE))).models
    assert found.name == "acme/tuned"


def test_whoever_made_or_supplied_the_bom_does_not_take_the_model(site):
    makers = {"manufacturer": {"name": "Scanner"}, "supplier": {"name": "Shop"}}
    take(bom(metadata={"component": model("Hoot-7B", author="tin-owl"), **makers}))
    take(bom(model("Hoot-7B", supplier={"name": "Shop"}, author="Tin Owl")))
    assert [item.name for item in AIModel.objects.all()] == ["tin-owl/Hoot-7B"]


def test_faults_in_annotations_are_only_warnings(site):
    outcome = take(bom(model("a/x"), annotations=[{"timestamp": "24-11-08_15:52:23"}]))
    assert outcome.models_added == 1 and "$.annotations[0]" in outcome.warnings[0]


def test_a_bare_ancestor_is_found_in_the_file_and_is_never_the_model_itself(site):
    file = bom(model("me/mine", model("base"), model("mine")), model("base", group="a"))
    for _ in range(2):
        assert take(file).warnings == [
            "'base' has no provider, and was read as a/base.",
            "'mine' was left out, since the file gives it no provider.",
        ]
        assert lineage() == {("me/mine", "a/base", "unstated")}


def test_the_hubs_tags_give_the_relation_and_stand_in_for_a_pedigree(site):
    tags = [{"name": "tags", "value": "en, base_model:a/old, base_model:quantized:a/old, chat"}]
    take(bom(model("me/one", model("a/new"), properties=tags), model("me/two", properties=tags)))
    assert lineage() == {("me/one", "a/new", "quantised"), ("me/two", "a/old", "quantised")}


def test_depending_on_a_model_is_no_lineage_and_the_import_says_so(site):
    [warning] = take(bom(A, B, dependencies=[{"ref": "a", "dependsOn": ["b"]}])).warnings
    assert warning.startswith("a/a depends on b/b, which was not taken") and not lineage()


XML = """<?xml version="1.0" encoding="UTF-16"?>
<bom xmlns="http://cyclonedx.org/schema/bom/1.5" version="1">
  <metadata><component type="machine-learning-model" bom-ref="top">
    <supplier><name>Tin Owl, Inc.</name></supplier><name>Hoot-7B</name>
    <pedigree><ancestors><component type="machine-learning-model">
      <group>basis</group><name>one</name>
    </component></ancestors></pedigree>
    <properties><property name="base_model_relation">adapter</property></properties>
  </component></metadata>
  <services><service bom-ref="api"><name>API</name></service></services>
  <dependencies><dependency ref="api"><dependency ref="top"/></dependency></dependencies>
</bom>"""


def test_a_bom_in_xml_is_read_like_one_in_json(site):
    assert not take(XML.encode("utf-16")).warnings
    assert lineage() == {("tin-owl/Hoot-7B", "basis/one", "adapter")}


@pytest.mark.parametrize("top", ["[![Badge](b.svg)](x)\n", "<!-- Generated -->\n", "Hello.\n\n"])
def test_a_card_with_no_yaml_still_adds_its_model(site, top):
    assert take(f"{top}# Hoot\n", "me/mine").warnings == ["The card names no base_model."]


def test_a_card_with_thousands_of_scores_is_read(site):
    scores = "- name: mine\n  results:\n" + "  - {type: ndcg, value: 0.5}\n" * 30_000
    take(f"---\nmodel-index:\n{scores}base_model: a/x\n---\n", "me/mine")
    assert lineage() == {("me/mine", "a/x", "finetune")}


def test_nested_ancestors_of_the_boms_subject_are_traced(site):
    older = model("a/mid", model("root", group="b"), version="1")
    top = model("top", model("a/mid", older, version="2"), {"type": "data", "name": "c/texts"})
    take(bom(metadata={"component": top, "supplier": {"name": "a"}}))
    pairs = {link[:2] for link in lineage()}
    assert pairs == {("a/top", "a/mid"), ("a/mid", "a/mid@1"), ("a/mid@1", "b/root")}


@pytest.mark.parametrize(
    ("front", "parents", "relation"),
    [
        ("base_model: [a/x, A/X, b/y]", {"a/x", "b/y"}, "merge"),
        ("base_model: a/x\nbase_model_relation: quantized", {"a/x"}, "quantised"),
        ("base_model:\n- gpt2\n- ./out\nlibrary_name: peft", {"openai-community/gpt2"}, "adapter"),
        ("base_model: a/x, b/y", {"a/x", "b/y"}, "merge"),
        ("base_model: a/x\ntags: [diffusers, lora]", {"a/x"}, "adapter"),
        ("base_model: []", set(), ""),
    ],
)
def test_a_card_gives_its_parents_however_it_was_saved(site, front, parents, relation):
    text = f"---\n{front}\n---\n# Title\n\n---\nbase_model: not/this\n".replace("\n", "\r\n")
    take(text.encode("utf-16"), "me/mine")
    assert lineage() == {("me/mine", parent, relation) for parent in parents}


def test_a_card_says_the_relation_that_a_bom_cannot(site):
    take(bom(model("me/mine", model("a/x"))))
    take("---\nbase_model: a/x\nbase_model_relation: adapter\n---", "me/mine")
    take(bom(model("me/mine", model("a/x"))))
    assert lineage() == {("me/mine", "a/x", "adapter")}


A, B = model("a/a", **{"bom-ref": "a"}), model("b/b", **{"bom-ref": "b"})
REFUSED = {
    "cycle": (bom(model("a/a", model("b/b", model("A/A")))), "", "cycle"),
    "own base": ("---\nbase_model: a/a\n---", "a/a", "cycle"),
    "cycle with what is stored": (
        bom(model("new/one"), model("basis/one", model("acme/tuned"))),
        "",
        "cycle",
    ),
    "cycle of dependencies": (
        bom(
            A, B, dependencies=[{"ref": "a", "dependsOn": ["b"]}, {"ref": "b", "dependsOn": ["a"]}]
        ),
        "",
        "cycle",
    ),
    "dangling": (bom(A, dependencies=[{"ref": "a", "dependsOn": ["gone"]}]), "", "dangling.*gone"),
    "bomb": (f"---\n{BOMB}base_model: *a29\n---", "a/a", "aliases expand"),
    "bare bomb": (f"# A comment\n{BOMB}", "a/a", "aliases expand"),
    "unnamed card": ("---\nbase_model: a/x\n---", "", "--name"),
    "bad base": ("---\nbase_model: {a: 1}\n---", "a/a", "base_model must be"),
    "no provider": (bom(model("lonely")), "", "no provider for 'lonely'"),
    "old version": (bom(specVersion="1.4"), "", "specVersion is '1.4'"),
    "twice": (bom(A, A), "", "same item twice"),
    "table": ("id,text\n1,hello\n", "a/a", "neither"),
    "other xml": ("<?xml version='1.0'?><bom/>", "", "no CycloneDX BOM"),
    "cut xml": (XML[:200], "", "not valid XML"),
    "dangling xml": (XML.replace('ref="top"/', 'ref="gone"/'), "", "dangling.*gone"),
    "xml entities": ('<?xml version="1.0"?><!DOCTYPE b [<!ENTITY a "x">]><bom/>', "", "entities"),
    "late yaml": ("# Hoot\n---\nlicense: mit\nbase_model: a/x\n---\n", "a/a", "must come first"),
    "licence": (bom(model("a/a", licenses=[{"license": {"id": "Apache-2"}}])), "", "licenses"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refused_file_names_its_fault_and_changes_nothing(deployment, case):
    text, name, cause = REFUSED[case]
    before = Event.objects.count(), AIModel.objects.count()
    with pytest.raises(Refused, match=cause):
        take(text, name)
    assert (Event.objects.count(), AIModel.objects.count()) == before


def test_a_deployers_file_fills_a_gap_but_rewrites_nobodys_lineage(deployment, team):
    build.member(build.organisation("Claimed"))
    ai_models.add_model(actor=COMMAND, name="absent/known", parents=[("root/true", "finetune")])
    file = bom(
        model("absent/new", model("root/true")),
        model("absent/known", model("root/false")),
        model("claimed/theirs", model("root/false")),
        model("absent/popular", model("acme/tuned")),
    )
    outcome = take(file, actor=team, organisation=deployment.deployer)
    link = Lineage.objects.get(asserted_as="import")
    assert (link.child.name, link.asserted_by) == ("absent/new", deployment.deployer)
    assert len(outcome.warnings) == 3


def test_an_import_does_not_restore_a_link_that_a_person_removed(site):
    take(bom(model("me/mine", model("a/x"))))
    services.remove_link(actor=COMMAND, link=Lineage.objects.get(), reason="Untrue.")
    assert "removed" in take(bom(model("me/mine", model("a/x")))).warnings[0]
    assert not lineage()


def test_a_card_can_be_uploaded_in_the_browser_or_by_a_build(deployment, team, browse, api):
    def card(name):
        file = SimpleUploadedFile("README.md", b"---\nbase_model: basis/one\n---")
        return {"file": file, "name": name}

    page = browse(team).post("/profiles/acme/edit/import/", card("acme/two"))
    assert "1 added, 1 known" in page.text
    assert "does not name" in browse(team).post("/profiles/acme/edit/import/", card("")).text
    client = api(key=build.key(deployment.deployer, "release"))
    answer = client.post("/api/v1/models/import/", card("acme/three"), format="multipart").json()
    assert answer["models"][0]["parents"][0]["name"] == "basis/one"


@pytest.mark.parametrize("version", ["1.5", "1.6", "1.7"])
def test_a_signed_bom_is_read(site, version):
    signer = {"algorithm": "ES256", "value": "c2lnbmVk"}
    signed = model("tin-owl/hoot", signature={"signers": [signer]})
    take(bom(signed, specVersion=version, signature=signer))
    assert AIModel.objects.get().name == "tin-owl/hoot"
