"""Keeping the planner's statistics near the truth, without which it scans what it could look up.

SQLite never gathers them by itself, and PostgreSQL does so up to a minute late.
"""

from django.apps import apps
from django.db import connection, transaction
from django.db.models import Model

GROWTH = 3  # of a table, before it is measured again
FEW_ROWS = 1000  # while no table has more, any plan will do
FEW_PAGES = 8


def refresh() -> None:
    """Measure the tables that have outgrown their statistics. Looking takes a millisecond."""
    tables = [model._meta.db_table for model in apps.get_models(include_auto_created=True)]
    (_on_postgresql if connection.vendor == "postgresql" else _on_sqlite)(tables)


def vacuum(model: type[Model]) -> None:
    """Let PostgreSQL count a table's new rows from an index alone, which is quicker."""
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute(f"VACUUM (SKIP_LOCKED, INDEX_CLEANUP OFF) {model._meta.db_table}")


def _on_postgresql(tables: list[str]) -> None:
    pages = "pg_relation_size(oid) / current_setting('block_size')::int"
    # Measured during an import's first transaction, a table has its pages but none of its rows.
    rows = f"pg_stat_get_live_tuples(oid) > {GROWTH} * reltuples + {FEW_ROWS}"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname FROM pg_class WHERE relname = ANY(%s) AND pg_table_is_visible(oid)"
            f" AND ({pages} > {GROWTH} * relpages::bigint + {FEW_PAGES} OR {rows})",
            [tables],
        )
        for (table,) in cursor.fetchall():
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table}")


def _on_sqlite(tables: list[str]) -> None:
    with connection.cursor() as cursor:

        def ask(sql: str) -> dict[str, int]:
            return dict(cursor.execute(sql).fetchall())

        last_ids = (f"SELECT '{table}', ifnull(max(rowid), 0) FROM {table}" for table in tables)
        at_most = ask(" UNION ALL ".join(last_ids))
        if max(at_most.values()) <= FEW_ROWS:
            return
        measured = {}
        if ask("SELECT name, 1 FROM sqlite_master WHERE name = 'sqlite_stat1'"):
            measured = ask("SELECT tbl, max(CAST(stat AS integer)) FROM sqlite_stat1 GROUP BY tbl")
        for table in tables:
            limit = GROWTH * measured.get(table, 0)
            if at_most[table] > limit and ask(f"SELECT 1, 1 FROM {table} LIMIT 1 OFFSET {limit}"):
                with transaction.atomic():
                    cursor.execute(f"ANALYZE {table}")
                    # Other connections read the statistics again only when the schema changes.
                    cursor.execute("CREATE VIEW measured AS SELECT 1")
                    cursor.execute("DROP VIEW measured")
