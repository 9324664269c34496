"""What is connected at start-up, and the checks that nothing declared is left out."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.utils.module_loading import import_string

from core import extensions
from core.extensions import members
from core.jobs import QUEUES, queue
from core.log.kinds import EventKind
from core.web import panels


def where(function):
    return f"{function.__module__}.{function.__name__}"


def job(kind):
    causes = [event for event in members(EventKind) if kind in queue.subscribers(event)]
    return f"{kind.name} in {kind.queue}" + "".join(f" | {event}" for event in sorted(causes))


def access(source):
    given = vars(source).values()
    return " ".join(where(function) for function in given if function.__module__ != "core.actors")


DESCRIBE = {
    "EventKind": str,
    "JobKind": job,
    "Panel": lambda item: f"{', '.join(item.slots)}: {item.template}",
    "Importer": lambda item: item.name,
    "Notice": lambda item: item.name,
    "AccessSource": access,
    "Quoting": lambda item: f"{item.model._meta.label} {item.fields} {item.deployment}".strip(),
    "HoldSource": lambda item: where(item.records),
    "OwedSource": lambda item: where(item.find),
    "Reversal": lambda item: ", ".join(item.covers),
}


def described(point):
    return sorted(map(DESCRIBE[point.__name__], members(point)))


@pytest.mark.parametrize("path", extensions.POINTS)
def test_each_point_has_the_members_that_are_listed(path):
    point = import_string(path)
    listed = tomllib.loads(Path(__file__).with_name("extension_members.toml").read_text())
    assert described(point) == listed[point.__name__]


def test_every_job_has_a_queue_that_is_worked():
    assert {kind.queue for kind in members(queue.JobKind)} == set(QUEUES)


def test_the_project_passes_its_checks():
    call_command("check", tag=["extensions"])


@pytest.mark.slow
def test_starting_and_checking_import_no_machine_learning():
    script = (
        "import sys, django; django.setup(); import harmtrace.celery;"
        "from django.core import checks; checks.run_checks();"
        "print(*{'sklearn', 'onnxruntime', 'torch'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""


@pytest.fixture
def add_module(tmp_path, settings, monkeypatch):
    """Makes an app of one module, connects it alone, and gives the check's messages."""

    def add(name, source):
        (tmp_path / "newapp" / "topic").mkdir(parents=True)
        (tmp_path / "newapp" / "topic" / name).write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        config = type("Config", (), {"path": tmp_path / "newapp"})
        monkeypatch.setattr(apps, "get_app_config", lambda label: config)
        monkeypatch.setattr(extensions, "_members", {})
        settings.PROJECT_APPS = ["newapp"]
        extensions.connect()
        return [error.msg for error in extensions.check()]

    yield add
    for name in [name for name in sys.modules if name.startswith("newapp")]:
        del sys.modules[name]


HOLD = "from core.erasure import HoldSource\n{}HoldSource(list, ended_by=[])\n"
JOB = "from core.jobs.queue import job\n@job('sweep')\ndef sweep(key): ...\n"


def test_a_declaration_is_connected_though_nothing_imports_its_module(add_module):
    assert add_module("tasks.py", JOB) == []
    assert [kind.name for kind in members(queue.JobKind)] == ["sweep"]


@pytest.mark.parametrize(
    ("module", "source", "message"),
    [
        ("holds.py", HOLD.format("HOLD = "), "HOLD is declared, but not connected."),
        ("task.py", JOB, "sweep is declared, but not connected."),
        ("extensions.py", HOLD.format(""), "Line 2 is declared, but not connected."),
        ("tasks.py", JOB + "again = job('sweep')(print)", "The JobKind “sweep” is declared twice."),
    ],
)
def test_a_declaration_that_would_be_lost_is_an_error(add_module, module, source, message):
    assert add_module(module, source) == [message]


def test_a_panel_that_names_no_templates_slot_is_an_error(monkeypatch):
    stray = panels.panel("incident.asid", "stray.html")(print)
    monkeypatch.setitem(extensions._members, panels.Panel, [*members(panels.Panel), stray])
    assert [error.msg for error in panels.check()] == ["No template has the slot “incident.asid”."]


def test_a_slot_that_no_panel_names_is_an_error(tmp_path, settings):
    (tmp_path / "page.html").write_text('{% slot "inbx" %}')
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]
    assert [error.msg for error in panels.check()] == ["No panel fills the slot “inbx”."]
