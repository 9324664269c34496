"""Settings for both ways to run. docs/operation.md lists the variables that are read here."""

import os
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from harmtrace import environment
from harmtrace.environment import number
from incidents.engine.encoding.base_copy import is_base
from incidents.engine.encoding.models import BASE, READER

env = os.environ.get

DATA_DIR = environment.data_folder()
SECRET_KEY = environment.site_secret(DATA_DIR)
IS_DEMO = (DATA_DIR / environment.DEMO_MARK).exists()

SITE_NAME = env("HARMTRACE_SITE_NAME") or "HarmTrace"
SITE_URL = environment.address("HARMTRACE_URL", "http://127.0.0.1:8000")
PROXIES = number("HARMTRACE_PROXIES", 0)
HELP_LINKS = environment.links("HARMTRACE_HELP_LINKS", "Find A Helpline|https://findahelpline.com")
ANSWER_DAYS = number("HARMTRACE_ANSWER_DAYS", 7)
DIGEST_HOUR = min(number("HARMTRACE_DIGEST_HOUR", 7), 23)
WEBHOOK_ALLOW = environment.networks("HARMTRACE_WEBHOOK_ALLOW")
RETENTION_DAYS = number("HARMTRACE_RETENTION_DAYS", 0)  # 0: until someone erases it
RETENTION_WARNING_DAYS = max(number("HARMTRACE_RETENTION_WARNING_DAYS", 30), 1)
ERASURE_LIST = env("HARMTRACE_ERASURE_LIST", "")
BACKUP_RECIPIENT = env("HARMTRACE_BACKUP_RECIPIENT", "")
METRICS_TOKEN = env("HARMTRACE_METRICS_TOKEN", "")

INTAKE_RATE = environment.rate("HARMTRACE_INTAKE_RATE", "60/hour")
RECEIPT_RATE = environment.rate("HARMTRACE_RECEIPT_RATE", "120/hour")
MAX_TEXT = number("HARMTRACE_MAX_TEXT", 20_000)
MAX_TRANSCRIPT = number("HARMTRACE_MAX_TRANSCRIPT", 200_000)
MAX_JSON_BYTES = number("HARMTRACE_MAX_JSON_BYTES", 2**20)
MAX_FILES = number("HARMTRACE_MAX_FILES", 5)
MAX_FILE_BYTES = number("HARMTRACE_MAX_FILE_BYTES", 10 * 2**20)
MAX_IMPORT_BYTES = number("HARMTRACE_MAX_IMPORT_BYTES", 500 * 2**20)
# Room for a form that is well past its limits, so that it can be handed back with its text.
DATA_UPLOAD_MAX_MEMORY_SIZE = 36 * (MAX_TEXT + MAX_TRANSCRIPT)

# To name the base model, or a copy of it, is to ask for the default: that model with our adapter.
ENCODER = READER if is_base(_asked := env("HARMTRACE_ENCODER") or BASE) else _asked
SETTLE_SECONDS = number("HARMTRACE_SETTLE_SECONDS", 60)
LLM_URL = environment.service_url("HARMTRACE_LLM_URL", "https://host/v1")
LLM_MODEL = env("HARMTRACE_LLM_MODEL", "")
LLM_KEY = env("HARMTRACE_LLM_KEY", "")
LLM_SECONDS = number("HARMTRACE_LLM_SECONDS", 60)
LLM_DAILY_TOKENS = number("HARMTRACE_LLM_DAILY_TOKENS", 2_000_000)

if env("DATABASE_URL"):
    DATABASES = {"default": environment.database()}
else:
    environment.require_unmoved(DATA_DIR)
    DATABASES = {
        "default": {
            "ENGINE": "core.db.sqlite",
            "NAME": DATA_DIR / "db.sqlite3",
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
                ),
            },
        }
    }
DATABASES["default"].update(CONN_MAX_AGE=60, CONN_HEALTH_CHECKS=True)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    "default": {
        "BACKEND": "core.db.cache.SignedCache",
        "LOCATION": "core_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
REDIS_URL = environment.service_url("REDIS_URL", "redis://:password@host:6379/0")

if env("EMAIL_URL"):
    vars().update(environment.mail_server())
else:
    EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    EMAIL_FILE_PATH = DATA_DIR / "mail"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env("HARMTRACE_MAIL_FROM") or "harmtrace@localhost"

PROBES = r"^(healthz|readyz|metrics)$"  # called from beside the proxy
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https://")
if PROXIES:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
if PROXIES and SESSION_COOKIE_SECURE:
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [PROBES]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
# Joining the browsers' preload list is all but final, and is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W021"]

PROJECT_APPS = ["harmtrace", "analytics", "audit", "monitoring", "incidents", "supplychain", "core"]
INSTALLED_APPS = [
    *PROJECT_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "django_filters",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "core.web.middleware.headers",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "core.web.middleware.Slashes",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "core.web.middleware.viewer",
    "audit.grants.middleware.log_access",
    "core.web.middleware.Refusals",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "core.web.submissions.SendOnce",
]
ROOT_URLCONF = "harmtrace.urls"

# What `supplychain` needs from `incidents`, which it may not import.
PUBLIC_MASKER = "incidents.engine.text.masking.mask_public"
ATTRIBUTE_QUESTIONS = "incidents.attributes.QUESTIONS"

# A wheel carries templates and static files inside the package; a checkout has them beside it.
_ASSETS = environment.PACKAGE.parent if environment.IN_CHECKOUT else environment.PACKAGE
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "core.web.pages.site",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "core.templatetags.site",
            ],
        },
    }
]
FORM_RENDERER = "core.web.forms.Renderer"
STATIC_URL = "/static/"
_PLOTLY = Path(getattr(find_spec("plotly"), "origin", "")).parent / "package_data"
_ALLAUTH = Path(getattr(find_spec("allauth"), "origin", "")).parent
STATICFILES_DIRS = [
    _ASSETS / "static",
    ("plotly", _PLOTLY),
    _ALLAUTH / "account/static",
    _ALLAUTH / "mfa/static",
]
STATICFILES_FINDERS = ["django.contrib.staticfiles.finders.FileSystemFinder"]
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA_DIR / "uploads"
FILE_UPLOAD_HANDLERS = ["incidents.attachments.uploads.CappedUpload"]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [environment.PACKAGE / "locale"]
FORMAT_MODULE_PATH = "harmtrace.formats"
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "core.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "start"
ACCOUNT_ADAPTER = "core.accounts.adapter.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True  # only in the browser that signed up
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_REAUTHENTICATION_REQUIRED = True  # an open session alone must not change the address
ACCOUNT_REAUTHENTICATION_METHODS = {"password", "mfa"}
MFA_ADAPTER = "core.accounts.adapter.MFAAdapter"
MFA_TOTP_TOLERANCE = 1  # a code still works if its half minute ends while it is typed
MFA_TOTP_ISSUER = SITE_NAME

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "core.web.api.KeyAuthentication",
        "core.web.api.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["core.web.api.Identified"],
    "DEFAULT_PARSER_CLASSES": ["core.web.api.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "core.web.paging.Pagination",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "core.web.parameters.CheckedNegotiation",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "core.web.api.handle_error",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "HarmTrace API",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
}

_LOG_FORMAT = environment.choice(
    "HARMTRACE_LOG_FORMAT", ["text", "json"], "json" if env("DATABASE_URL") else "text"
)
_LOG_LEVEL = environment.choice("HARMTRACE_LOG_LEVEL", ["info", "warning", "error"], "warning")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"text": {"()": "harmtrace.logs.Text"}, "json": {"()": "harmtrace.logs.Json"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": _LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": _LOG_LEVEL.upper()},
    "loggers": {"django": {"level": "ERROR", "handlers": []}},  # a refused request is no fault
}
