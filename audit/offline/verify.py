"""Check an evidence bundle, or a reporter's proof, against a key that you already hold."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from audit.offline import arguments, evidence, story
from audit.offline.formats import Invalid

LIMITS = """
This proves that the site signed for these events, and that the records shown agree with them.
It cannot prove that nothing was left out: reporters' own proofs, or `verify_log` on a copy of the
site, can. Recorded times are the site's clock: `harmtrace witness URL --check FILE` tests them
against your own. A claimed time is only the word of whoever claimed it."""


def main(argv: Sequence[str]) -> int:
    parser = ArgumentParser("harmtrace verify_bundle", description=__doc__)
    parser.add_argument("file", type=Path, help="a bundle (.json) or a proof (.tlog-proof)")
    parser.add_argument(
        "--key", required=True, type=arguments.verifier_key, help="the log's key, or its file"
    )
    options = parser.parse_args(argv)
    try:
        found = evidence.load(options.file, options.key)
        try:
            lines = list(story.tell(found))
        except (LookupError, TypeError, ValueError):
            raise Invalid("It lacks a record that its story needs.") from None
    except Invalid as error:
        print(f"{options.file} DOES NOT VERIFY. {error}", file=sys.stderr)
        return 1
    count = len(found.events)
    print(f"Verified: {count} event{'s' * (count != 1)} in a signed log of {found.size}.")
    print(*lines, LIMITS, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
