"""Keep a site's last checkpoint, and fail if its history has been rewritten or cut short since."""

import json
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from audit.offline import arguments, evidence, remote
from audit.offline.formats import Invalid
from core.log import merkle, notes

GRACE = timedelta(days=1)  # for a site to seal an event, even if its jobs are down for a while


class Alarm(Exception):
    """The site's history was rewritten, cut short or backdated."""

    pass


class Unusable(Exception):
    """The saved state or the key does not allow a check."""

    pass


@dataclass
class State:
    key: str
    checkpoint: str = ""
    seen: dict[str, str] = field(default_factory=dict)  # when the log last had each size


def _default_path(site: str) -> Path:
    home = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    return home / "harmtrace" / f"witness-{re.sub(r'[^a-z0-9.]+', '-', site.lower())}.json"


def _read(path: Path) -> State | None:
    """Load the saved state, if there is one.

    A damaged file is an error, since starting afresh would accept any history.
    """
    if not path.exists():
        return None
    try:
        state = State(**json.loads(path.read_text(encoding="utf-8-sig")))
        notes.read_checkpoint(state.checkpoint, state.key)
    except (ValueError, TypeError, AttributeError, notes.BadNote):
        raise Unusable(f"{path} is damaged, or is not a witness's state.") from None
    return state


def _write(path: Path, content: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}")
    with draft.open("w", encoding="utf-8") as file:
        json.dump(content, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _head(note: str, key: str) -> tuple[int, bytes]:
    try:
        return notes.read_checkpoint(note, key)
    except notes.BadNote as error:
        raise Alarm(f"Its checkpoint does not fit the key {key}: {error}.") from None


def _check_extends(site: str, old: tuple[int, bytes], new: tuple[int, bytes]) -> None:
    if new[0] < old[0]:
        raise Alarm(f"The log was cut short: it held {old[0]} events, and now holds {new[0]}.")
    if old == new or old[0] == 0:
        return
    try:
        proof = remote.consistency_proof(site, old[0], new[0]) if new[0] > old[0] else []
    except remote.Refusal as error:
        raise Alarm(f"It will not prove that it kept its first {old[0]} events. {error}") from None
    if not merkle.is_consistent(old[0], new[0], proof, old[1], new[1]):
        raise Alarm(f"The log was rewritten: its first {old[0]} events are not what they were.")


def _check_times(found: evidence.Evidence, seen: dict[str, str]) -> None:
    """Raise `Alarm` for an event dated long before a visit at which the log still lacked it."""
    sightings = [(int(size), datetime.fromisoformat(at)) for size, at in seen.items()]
    for event in found.events:
        recorded = datetime.fromisoformat(event["recorded_at"])
        index = found.indexes[event["id"]]
        absent = max((at for size, at in sightings if size <= index), default=recorded)
        if absent - recorded > GRACE:
            raise Alarm(
                f"Event {event['id']} says that it was recorded on {recorded:%Y-%m-%d}, but was "
                f"not in the log when this witness looked on {absent:%Y-%m-%d}."
            )


def _witness(options: Namespace, path: Path) -> None:
    site, state = options.url, _read(path)
    if state and options.key not in (None, state.key):
        raise Unusable(f"{path} holds another key than --key: {state.key}")
    if state is None:
        state = State(options.key or remote.fetch(f"{site}/log/key").strip())
        try:
            notes.read_key(state.key)
        except notes.BadNote:
            raise Unusable(f"{site} serves no log key. Is it a HarmTrace site?") from None
    files = [evidence.load(file, state.key) for file in options.check]
    now, note = datetime.now(UTC), remote.fetch(f"{site}/log/checkpoint")
    try:
        new = _head(note, state.key)
        old = _head(state.checkpoint, state.key) if state.checkpoint else None
        _check_extends(site, old or new, new)
        for found in files:
            _check_extends(site, (found.size, found.root), new)
            _check_times(found, state.seen)
    except Alarm as alarm:
        kept = path.with_name(f"{path.stem}-alarm-{now:%Y%m%dT%H%M%S}.json")
        _write(kept, {"site": site, "alarm": str(alarm), **asdict(state), "served": note})
        raise Alarm(f"{alarm}\nWhat it signed before, and serves now, is kept in {kept}") from None
    state.checkpoint, state.seen[str(new[0])] = note, now.isoformat(timespec="seconds")
    _write(path, asdict(state))
    if old:
        print(f"The log holds {new[0]} events, and still begins with the {old[0]} seen before.")
    else:
        print(f"First sight: the log holds {new[0]} events. Pinned in {path} to the key")
        print(state.key)
    for file in options.check:
        print(f"{file} is of this history, and no sighting contradicts its recorded times.")


def main(argv: Sequence[str]) -> int:
    parser = ArgumentParser(
        "harmtrace witness",
        description=__doc__,
        epilog="Exits 0 if all is well, 1 on an alarm, and 2 if it could not check.",
    )
    parser.add_argument("url", type=remote.site_of, metavar="URL", help="http(s)://the.site")
    parser.add_argument(
        "--key", type=arguments.verifier_key, help="the log's key; else the first seen is pinned"
    )
    parser.add_argument("--state", type=Path, help="default: in ~/.local/state/harmtrace/")
    parser.add_argument(
        "--check",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="also check that a bundle or proof is of the history seen, and not backdated",
    )
    options = parser.parse_args(argv)
    try:
        _witness(options, options.state or _default_path(options.url))
    except Alarm as alarm:
        print(f"ALARM: {options.url} has not kept its history.\n{alarm}", file=sys.stderr)
        return 1
    except Invalid as error:
        print(f"A file to check does not verify. {error}", file=sys.stderr)
        return 1
    except (Unusable, remote.Unreachable, OSError) as error:
        print(f"Could not check. {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
