"""The timeline's sentences for corrections, which give the old value beside the new."""

from typing import Any

from incidents.choices import FixKind
from incidents.states import State
from supplychain.models import Release

Data = dict[str, Any]


def carried_state(data: Data) -> str:
    fix = f", with fix {data['fix']}" if data["fix"] else ""
    return f"It is now “{State(data['state']).label}”{fix}."


def corrected_plan(data: Data) -> str:
    was = data["was"]
    changes = {
        "kind": f"its kind from {FixKind(was['kind']).label} to {FixKind(data['kind']).label}",
        "due_on": f"its due date from {was['due_on'] or 'none'} to {data['due_on'] or 'none'}",
    }
    said = (changes.get(name, f"its {name}") for name in data["fields"])
    return f"Corrected fix {data['fix']}: {', '.join(said)}."


def corrected_landing(data: Data) -> str:
    def told(landing: Data) -> str:
        release = Release.objects.filter(pk=landing["release"]).first()
        return landing["landed_at"][:10] + (f" in release {release}" if release else "")

    return f"Corrected the landing of fix {data['fix']}, from {told(data['was'])} to {told(data)}."
