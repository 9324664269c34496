"""Pins the offered surface as it is now: python -m tests.release.pin [--breaking]"""

import argparse
import json
import os
import sys

import django


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--breaking", action="store_true", help="pin it even if it breaks callers")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.release import surface

    if not options.breaking and (found := [*surface.breaks(surface.pinned(), surface.present())]):
        sys.exit("\n- ".join(["Not pinned. These would break callers:", *found]))
    for path, content in (surface.SCHEMA, surface.schema()), (surface.PROGRAM, surface.program()):
        path.write_text(json.dumps(content, indent=1, sort_keys=True) + "\n")
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
