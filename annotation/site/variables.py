"""The GOLDSPAN_ variables. A refusal never quotes one, as it may hold a password."""

import os
import re

import dj_database_url

from tagging.errors import InputError

_HOST = r"(\[[\w:.]+\]|[^/?#@:,\s]+)(:\d{1,5})?"
_ADDRESS = rf"https?://{_HOST}(/[^,\s]*)?"
FORMS = {
    "GOLDSPAN_URL": (rf"https?://{_HOST}/*", "https://goldspan.example.org, with no path"),
    "GOLDSPAN_DATABASE_URL": (r"postgres(ql)?://.*", "postgres://USER@HOST/NAME"),
    "GOLDSPAN_REDIS_URL": (
        rf"rediss?://([^/?#]*@)?{_HOST}(/\d*)?(\?.*)?",
        "redis://HOST or redis://:PASSWORD@HOST:PORT/NUMBER, with the password percent-encoded",
    ),
    "GOLDSPAN_OIDC_ISSUER": (
        rf"(?!.*/\.well-known/){_ADDRESS}",
        "https://login.example.org/PATH, without /.well-known/openid-configuration",
    ),
    "GOLDSPAN_WEBHOOK_URLS": (
        rf"({_ADDRESS}([,\s]+|$))+",
        "https://ci.example.org/hooks/, with commas between addresses",
    ),
    "GOLDSPAN_LOST_SECONDS": (r"[1-9][0-9]*", "a whole number above 0"),
}


def read(name: str) -> str:
    """Empty if it is not set."""
    value = os.environ.get(name, "").strip()
    if value and name in FORMS:
        pattern, form = FORMS[name]
        if not re.fullmatch(pattern, value):
            raise InputError(f"{name} cannot be used. Write it as {form}.")
    return value


def database(url: str) -> dj_database_url.DBConfig:
    try:
        found = dj_database_url.parse(url, engine="annotation.site.postgresql")
    except ValueError:
        raise InputError(
            "GOLDSPAN_DATABASE_URL cannot be used. Percent-encode any / # ? [ or ] in its password."
        ) from None
    if not found.get("NAME") and "service" not in found.get("OPTIONS", {}):
        raise InputError("GOLDSPAN_DATABASE_URL cannot be used. End it with /NAME, the database's.")
    return found
