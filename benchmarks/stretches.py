"""`evaluate_grouping`, with limits so low that a small set settles as a huge deployment does.

python benchmarks/stretches.py REPORTS_IN_A_STRETCH FILE [evaluate_grouping's options]
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

from harmtrace import cli

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        cli._enter(Path(folder))
        os.environ["DJANGO_SETTINGS_MODULE"] = "harmtrace.settings"
        django.setup()
        from incidents.grouping import assigning, voices

        assigning.SETTLED_WHOLE = assigning.STRETCH = int(sys.argv[1])
        voices.NEAREST = 0  # so that each report brings no more neighbours than it would there
        call_command("evaluate_grouping", *sys.argv[2:])
