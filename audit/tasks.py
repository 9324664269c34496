"""What this app adds to the lower ones at start-up."""

from audit import files
from core.log import verify

verify.checks.append(files.first_fault)
