import pytest
from click.testing import CliRunner
from django.core.cache import cache
from django.db import connection
from django.db.models.signals import post_migrate
from django.dispatch import receiver
from hypothesis import settings

from annotation.commands import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

pytest.register_assert_rewrite("tests.building", "tests.installation")


@receiver(post_migrate)
def forget_statistics(**_):
    """Sent as the tables are emptied after a test that commits. Its plans must not outlive it."""
    if connection.vendor == "sqlite":
        connection.cursor().execute("DROP TABLE IF EXISTS sqlite_stat1")


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path_factory):
    """Rows are rolled back after a test, so their files and cached counts must not be met again."""
    cache.clear()
    settings.HOME = tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    """How far a search comes in one request must not depend on the machine."""
    monkeypatch.setattr("annotation.domain.browsing.scanning.REQUEST_SECONDS", 60)


@pytest.fixture
def layer(db):
    """An empty flat span layer in the project "notes", with PER, LOC and ORG, for two people."""
    from tests.building import make_layer

    return make_layer()


@pytest.fixture
def installation(tmp_path):
    """An empty home and database, for the real `goldspan` program."""
    from tests.installation import Installation

    with Installation(tmp_path / "home") as made:
        yield made


@pytest.fixture
def command(db, monkeypatch):
    """Runs a command in this process, on the tests' own database, which is open already."""
    monkeypatch.setattr("annotation.commands._running.open_database", lambda: None)
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words])
