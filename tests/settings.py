"""The real settings, on a home that lasts for one run."""

import atexit
import os
import shutil
import tempfile

os.environ["WIZARDLAB_HOME"] = _home = tempfile.mkdtemp(prefix="wizardlab-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
# Never the developer's own database, broker, address or money.
for _name in ("DATABASE_URL", "REDIS_URL", "WIZARDLAB_PUBLIC_URL", "PROLIFIC_TOKEN"):
    os.environ.pop(_name, None)
if _url := os.environ.pop("WIZARDLAB_TEST_DATABASE_URL", None):
    os.environ["DATABASE_URL"] = _url

from wizardlab.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]  # The real one is slow.
