"""Django's settings, from the GOLDSPAN_ variables that docs/operating.md lists."""

import logging
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from annotation.site import variables
from annotation.site.home import open_home, secret_key

HOME = open_home()
SECRET_KEY = secret_key(HOME)
REDIS_URL = variables.read("GOLDSPAN_REDIS_URL")
PUBLIC_URL = variables.read("GOLDSPAN_URL").rstrip("/")
TAGGER = variables.read("GOLDSPAN_TAGGER")  # the default one; empty for the best installed
LOST_SECONDS = int(variables.read("GOLDSPAN_LOST_SECONDS") or 20)  # before a silent job is rerun
DEMO_KEY = variables.read("GOLDSPAN_DEMO_KEY")  # set by `goldspan demo` for its own processes
OIDC_ISSUER = variables.read("GOLDSPAN_OIDC_ISSUER")
OIDC_CLIENT_ID = variables.read("GOLDSPAN_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = variables.read("GOLDSPAN_OIDC_CLIENT_SECRET")
WEBHOOK_URLS = variables.read("GOLDSPAN_WEBHOOK_URLS").replace(",", " ").split()

# A wheel carries templates/ and static/ inside this package; a checkout has them at the top.
_here = Path(__file__).parent
_assets = _here if (_here / "templates").is_dir() else _here.parents[1]

INSTALLED_APPS = [
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "annotation.site.middleware.Compression",
    "annotation.site.joining.joined_files",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotation.site.logs.request_log",
    "annotation.site.middleware.response_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotation.site.gate.Gate",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "annotation.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "annotation.templatetags.curves",
                "annotation.templatetags.excerpts",
                "annotation.templatetags.goldspan",
                "annotation.templatetags.workers",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotation.views.navigation.navigation",
            ],
        },
    }
]

_database: dict[str, Any]
if _url := variables.read("GOLDSPAN_DATABASE_URL"):
    _database = dict(variables.database(_url))
    _database["OPTIONS"] = {
        # Compiling a query can take ten times as long as running it. And at the page cost of a
        # spinning disk, PostgreSQL would read a whole table for each chunk of an export.
        "options": "-c jit=off -c random_page_cost=1.1",
        "connect_timeout": 5,
        "prepare_threshold": 2,  # runs of a query in models/prepared.py, before its plan is kept
        **_database.get("OPTIONS", {}),
    }
else:
    _database = {
        "ENGINE": "annotation.site.sqlite",
        "NAME": HOME / "goldspan.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA synchronous=FULL; PRAGMA cache_size=-32000",
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "annotation.User"
AUTHENTICATION_BACKENDS = ["annotation.site.sessions.Backend"]
SESSION_ENGINE = "annotation.site.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "demo" if DEMO_KEY else "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = LOGIN_URL

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
    if _public.scheme == "https":  # so a proxy stands in front, and says how it was reached
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_SSL_HOST = _public.netloc
        SECURE_REDIRECT_EXEMPT = ["^health", "^ready"]  # these are asked without the proxy
        SECURE_HSTS_SECONDS = 30 * 86_400  # too short for browsers' preload lists to accept
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CSRF_FAILURE_VIEW = "annotation.views.errors.stale_form"
# Browsers share cookies between ports, so the demo's must not sign anyone out of a real server.
_cookies = "goldspan_demo" if DEMO_KEY else "goldspan"
SESSION_COOKIE_NAME = f"{_cookies}_session"
CSRF_COOKIE_NAME = f"{_cookies}_csrf"

# The URL changes with the files, so browsers keep them for good and modules import relatively.
_stamps = sorted(str(path.stat().st_mtime) for path in (_assets / "static").rglob("*"))
STATIC_URL = f"/static/{zlib.crc32(''.join(_stamps).encode()):x}/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = "."

DATA_UPLOAD_MAX_MEMORY_SIZE = 32_000_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotation.api.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotation.api.bodies.Parser",
        "rest_framework.parsers.MultiPartParser",
        "rest_framework.parsers.FormParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["annotation.api.bodies.Renderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.api.errors.answer_error",
    "URL_FORMAT_OVERRIDE": None,  # "format" names a file format here
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Goldspan",
    "DESCRIPTION": "Anything that a page can do. Make a token on [your Account page](/account/).",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": ["annotation.api.description.add_components"],
}

TIME_ZONE = "UTC"
USE_I18N = False
logging.captureWarnings(True)  # a library's warning can quote a document too
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "annotation.site.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotation": {"level": "INFO" if variables.read("GOLDSPAN_LOG_REQUESTS") else "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
