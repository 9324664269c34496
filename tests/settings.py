"""The site's settings, in a scratch folder, whatever the developer's shell holds."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("HARMTRACE_")]:
    if not name.startswith("HARMTRACE_TEST_"):
        del os.environ[name]
for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
    os.environ.pop(name, None)
if url := os.environ.get("HARMTRACE_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = url
_folder = os.environ["HARMTRACE_DATA"] = tempfile.mkdtemp(prefix="harmtrace-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from harmtrace.settings import *  # noqa: E402, F403
from harmtrace.settings import DATA_DIR, DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each new test client would index every static file
SETTLE_SECONDS = 3600  # tests settle when they mean to
