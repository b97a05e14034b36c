"""The GOLDSPAN_ variables. A refusal never quotes one, as it may hold a password."""

import os
import re

import dj_database_url

from tagging.errors import InputError

FORMS = {
    "GOLDSPAN_URL": (r"https?://[^/?#\s]+/*", "https://goldspan.example.org, with no path"),
    "GOLDSPAN_DATABASE_URL": (r"postgres(ql)?://.*", "postgres://USER@HOST/NAME"),
    "GOLDSPAN_REDIS_URL": (r"rediss?://.+", "redis://HOST"),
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
        return dj_database_url.parse(url, engine="annotation.site.postgresql")
    except ValueError:
        raise InputError(
            "GOLDSPAN_DATABASE_URL cannot be used. Percent-encode any / # ? [ or ] in its password."
        ) from None
