"""Two things at once, in an order that the test chooses."""

from concurrent.futures import ThreadPoolExecutor, wait

from django.db import connection

WAITED_FOR = """SELECT EXISTS (
    SELECT FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))
)"""


def race(first, second, *, before):
    """Stop `first` before the first statement whose SQL passes a test, and do `second` meanwhile.

    `first` goes on once `second` has ended, or waits for it. Gives what each returned, or None if
    no statement passed.
    """
    other = None

    def on_its_own_connection():
        try:
            return second()
        finally:
            connection.close()

    def pause(execute, sql, *rest):
        nonlocal other
        if other is None and before(sql):
            other = pool.submit(on_its_own_connection)
            while wait([other], 0.005).not_done and not _holds_the_other_up():
                pass
        return execute(sql, *rest)

    with ThreadPoolExecutor(1) as pool:
        connection.execute_wrappers.insert(0, pause)  # ahead of the one that takes SQLite's lock
        try:
            result = first()
        finally:
            connection.execute_wrappers.remove(pause)
    return other and (result, other.result())


def _holds_the_other_up():
    if connection.vendor == "sqlite":
        return connection.in_atomic_block
    return connection.connection.execute(WAITED_FOR).fetchone()[0]
