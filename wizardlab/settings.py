"""Everything here follows from a few environment variables. See docs/reference/commands.md."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
from django.utils.csp import CSP

from inference.errors import InputError
from wizardlab import home

HOME = home.folder()
PACKAGE = Path(__file__).parent
# The wheel has the templates and static files inside the package, a checkout beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = False
SECRET_KEY = home.secret_key(HOME)

_database_url = os.environ.get("DATABASE_URL", "")
REDIS_URL = os.environ.get("REDIS_URL", "")
SCALED = bool(REDIS_URL)
if REDIS_URL and not _database_url:
    raise InputError("REDIS_URL is set without DATABASE_URL. Set both to scale, or neither.")
if _database_url and not _database_url.startswith(("postgres://", "postgresql://")):
    raise InputError("DATABASE_URL must be a postgresql:// URL. Unset it to use SQLite.")

DATABASES: dict[str, Any] = {
    "default": dj_database_url.parse(_database_url)
    if _database_url
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home.private_file(HOME / "wizardlab.sqlite3"),
        "OPTIONS": {
            # A transaction that reads and then writes would otherwise fail without waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
            "PRAGMA secure_delete=ON",
        },
        "TEST": {"NAME": HOME / "test.sqlite3"},
    }
}
if _database_url:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
# SQLite has one writer, and a queue is fairer than its sleeping retries.
DATABASE_THREADS = 4 if _database_url else 1
REQUESTS_AT_ONCE = 2
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}

CHANNEL_LAYERS: dict[str, Any] = {
    "default": {"BACKEND": "wizard_app.layer.RedisLayer", "CONFIG": {"url": REDIS_URL}}
    if SCALED
    else {"BACKEND": "wizard_app.layer.LocalLayer"}
}

MODEL_LOAD_SECONDS = float(os.environ.get("WIZARDLAB_MODEL_LOAD_SECONDS", 3600))
MODEL_REPLY_SECONDS = float(os.environ.get("WIZARDLAB_MODEL_REPLY_SECONDS", 60))
EVALUATIONS = {
    "study": "evaluation.ratings:PLAIN",
    "round": "evaluation.rounds.assigning:ROUNDS",
    "judging": "evaluation.judging.leases:JUDGING",
}
JUDGING_PAGE = "evaluation.judging.views:page"
CELERY_APP = "wizardlab.celery:app"
JOB_PROGRAM = ("-m", "wizardlab", "run-job")

_public_url = os.environ.get("WIZARDLAB_PUBLIC_URL")
PUBLIC_URL = home.parse_url(_public_url) if _public_url else None
PREFIX = PUBLIC_URL.path if PUBLIC_URL else "/"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = []
if PUBLIC_URL:
    ALLOWED_HOSTS.append(PUBLIC_URL.netloc.removesuffix(f":{PUBLIC_URL.port}"))
    CSRF_TRUSTED_ORIGINS.append(f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}")
elif os.environ.get("WIZARDLAB_ANY_HOST"):  # Set by `serve --host`, for a lab's own network.
    ALLOWED_HOSTS = ["*"]

FORCE_SCRIPT_NAME = PREFIX.rstrip("/") or None
STATIC_URL = f"{PREFIX}static/"
SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "wizardlab_session", "wizardlab_csrf"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = PREFIX
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = bool(PUBLIC_URL and PUBLIC_URL.scheme == "https")
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "wizardlab.pages.expired_form"
SECURE_CSP = {
    **dict.fromkeys(("default-src", "base-uri"), [CSP.NONE]),
    **dict.fromkeys(("script-src", "style-src", "img-src", "connect-src"), [CSP.SELF]),
    **dict.fromkeys(("frame-src", "frame-ancestors", "form-action"), [CSP.SELF]),
}
SECURE_HSTS_SECONDS = 3600 * SESSION_COOKIE_SECURE
# The proxy redirects to TLS, and a host's subdomains and preloading are not ours to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W008", "security.W021"]

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "wizard_app",
    "evaluation",
    "wizardlab.console",
    "wizardlab.api",
]
MIDDLEWARE = [
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
FORM_RENDERER = "wizardlab.console.rendering.Renderer"
ROOT_URLCONF = "wizardlab.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 12},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LANGUAGE_CODE = "en"
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "wizardlab.operations.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": []}, "django.request": {"level": "ERROR"}},
}
