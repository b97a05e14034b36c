import pytest

from annotation.site import variables
from tagging.errors import InputError


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("GOLDSPAN_URL", "https://notes.invalid:8443/", "notes.invalid"),
        ("GOLDSPAN_URL", "http://[::1]:8000", "https://notes.invalid/goldspan"),
        ("GOLDSPAN_DATABASE_URL", "postgresql:///notes", "mysql://db.invalid/notes"),
        ("GOLDSPAN_REDIS_URL", "rediss://queue.invalid/2", "queue.invalid:6379"),
        ("GOLDSPAN_REDIS_URL", "redis://:a%2Fb@queue.invalid:1?db=2", "redis://:a/b@queue.invalid"),
        ("GOLDSPAN_REDIS_URL", "redis://[::1]:6379/", "redis://queue.invalid:port"),
        ("GOLDSPAN_URL", "https://notes.invalid", "https://notes.invalid:port"),
        ("GOLDSPAN_OIDC_ISSUER", "https://login.invalid/realms/lab/", "login.invalid"),
        ("GOLDSPAN_OIDC_ISSUER", "https://login.invalid", "https://login.invalid/.well-known/x"),
        ("GOLDSPAN_WEBHOOK_URLS", "https://a.invalid/x, http://b.invalid", "https://a.invalid,b"),
        ("GOLDSPAN_LOST_SECONDS", "30", "30s"),
    ],
)
def test_a_mistyped_variable_is_refused_by_name(monkeypatch, name, good, bad):
    monkeypatch.setenv(name, f"{good}\r")
    assert variables.read(name) == good
    monkeypatch.setenv(name, bad)
    with pytest.raises(InputError, match=name):
        variables.read(name)


def test_a_database_needs_a_name():
    with pytest.raises(InputError, match="/NAME"):
        variables.database("postgres://me@db.invalid:5432")


def test_a_command_explains_a_password_that_breaks_the_url_without_showing_it(installation):
    installation.env["GOLDSPAN_DATABASE_URL"] = "postgres://me:hush/hush@db.invalid/notes"
    said = installation.run("doctor", status=1).stderr.decode()
    assert said.startswith("Error: GOLDSPAN_DATABASE_URL")
    assert "hush" not in said
