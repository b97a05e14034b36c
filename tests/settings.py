"""The real settings, in a home of their own. GOLDSPAN_DATABASE_URL still picks the database."""

import atexit
import os
import shutil
import tempfile

os.environ["GOLDSPAN_HOME"] = tempfile.mkdtemp(prefix="goldspan-tests-")
os.environ["GOLDSPAN_TAGGER"] = "hmm"  # the loop must not download a model, nor take long
atexit.register(shutil.rmtree, os.environ["GOLDSPAN_HOME"], ignore_errors=True)

from annotation.site.settings import *  # noqa: F403
from annotation.site.settings import DATABASES, HOME

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
REDIS_URL = ""  # tests in this process run their jobs themselves
DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": HOME / "tests.sqlite3"}  # threads need a real file
    # Rows that were asked for in no order come backwards, so that nothing relies on one by luck.
    DATABASES["default"]["OPTIONS"]["init_command"] = (
        "PRAGMA synchronous=OFF; PRAGMA reverse_unordered_selects=ON"
    )
