import psycopg
import pytest

from tests.installation import Installation, wait_for
from tests.operating import servers

pytestmark = pytest.mark.skipif(not servers.AT_HAND, reason="needs Debian's PostgreSQL and Redis")


def test_a_worker_starts_though_the_database_is_killed_under_its_first_query(tmp_path):
    with servers.Postgres() as postgres, Installation(tmp_path / "home", alone=True) as here:
        here.env["GOLDSPAN_DATABASE_URL"] = postgres.url
        here.run("user", "add", "root")
        with psycopg.connect(postgres.url) as holder:
            holder.execute("LOCK django_migrations")
            log = here.start("worker")
            wait_for(lambda: holder.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchall())
            postgres.kill()
            holder.close()
        postgres.start()
        wait_for((here.home / "workers" / "default").exists)
        assert "Trying again" in log.read_text()
