"""A served installation, the ways to hurt it, and the check of what is left afterwards."""

import json
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psycopg

from tests.installation import ROOT, Installation, wait_for
from tests.operating import servers
from tests.operating.servers import children_of, family_of, kill
from tests.operating.team import Team

WORK = "SELECT count(*) FROM annotation_annotation a WHERE a.task_id = t.id"
# Each of these finds rows only if something is wrong.
WRONG = {
    "a task given to more people than asked": f"annotation_task t WHERE ({WORK}) > wanted",
    "a task's counters": f"""annotation_task t WHERE places + ({WORK}) <> wanted
        OR submitted <> ({WORK} AND a.state = 'submitted')""",
    "a submission logged twice": """annotation_action WHERE verb = 'annotation:submitted'
        GROUP BY task_id, by_id HAVING count(*) > 1""",
    "a conflict decided twice": "annotation_decision GROUP BY conflict_id HAVING count(*) > 1",
    "gold twice": "annotation_goldspan g GROUP BY task_id, g.start HAVING count(*) > 1",
    "a finished task with no gold": """annotation_task t WHERE state = 'done'
        AND NOT EXISTS (SELECT 1 FROM annotation_goldspan g WHERE g.task_id = t.id)""",
    "a document with no task": """annotation_document d
        WHERE NOT EXISTS (SELECT 1 FROM annotation_task t WHERE t.document_id = d.id)""",
}


@contextmanager
def trial(folder, *, on_postgres, pause, workers=2, disk=None, **variables):
    """The home and the database go on `disk`, if there is one, and the logs stay in `folder`."""
    with ExitStack() as stack:
        others = {}
        if on_postgres:
            others["PostgreSQL"] = stack.enter_context(servers.Postgres(disk=disk))
            others["Redis"] = stack.enter_context(servers.Redis())
            variables["GOLDSPAN_DATABASE_URL"] = others["PostgreSQL"].url
            variables["GOLDSPAN_REDIS_URL"] = others["Redis"].url
        installation = stack.enter_context(Installation(folder / "home", alone=True))
        if disk:
            (disk / "home").mkdir()
            installation.home.symlink_to(disk / "home")
        installation.env |= variables | {"GOLDSPAN_TAGGER": "hmm"}
        made = Trial(installation, others, pause, workers)
        stack.callback(made.team.stopping.set)
        yield made


class Trial:
    def __init__(self, installation, others, pause, workers):
        self.installation, self.others, self.port = installation, others, servers.free_port()
        setting = [sys.executable, "-m", "tests.operating.cast"]
        tokens = json.loads(subprocess.check_output(setting, env=installation.env, cwd=ROOT))
        self.team = Team(f"http://127.0.0.1:{self.port}", tokens, pause)
        self.call = self.team.caller("admin")
        self.workers = [self._start("worker") for _ in range(workers if others else 0)]
        self._serve()
        self.finish(self.team.send(self.call, "first", 1000))

    def victims(self):
        return ["a web process", "a worker", *self.others, "all of serve", "serve's parent"]

    def strike(self, victim):
        """Kill it with SIGKILL, and start again what does not come back by itself."""
        if victim == "Redis":  # for as long as a job lasts, whose end it then cannot be told of
            job = self.team.send(self.call, f"long-{len(self.team.imports)}", 2000)
            wait_for(lambda: self.call("GET", f"jobs/{job}").json()["state"] != "queued", 120)
            self.others[victim].kill()
            wait_for(lambda: self.call("GET", f"jobs/{job}").json()["state"] != "running")
            time.sleep(0.3)
            self.others[victim].start()
        elif victim in self.others:
            self.others[victim].kill()
            time.sleep(0.5)
            self.others[victim].start()
        elif victim == "a web process":
            kill(wait_for(lambda: children_of(self._child(is_worker=False)))[:1])
        elif victim == "a worker" and self.workers:
            self.workers.pop(0).kill()
            self.workers.append(self._start("worker"))
        elif victim == "a worker":
            kill([self._child(is_worker=True)])
        else:
            family = family_of(self.server.pid)
            kill(family if victim == "all of serve" else family[:1])
            self.server.wait()
            wait_for(lambda: not servers.is_listening(self.port), 15)  # no orphan holds the port
            self._serve()

    @contextmanager
    def everything_killed(self):
        for process in [self.server, *self.workers]:
            kill(family_of(process.pid))
            process.wait()
        for other in self.others.values():
            other.kill()
        yield
        for other in self.others.values():
            other.start()
        self.workers = [self._start("worker") for _ in self.workers]
        self._serve()

    @contextmanager
    def full_disk(self):
        """No file can be written to by the processes of `serve`, until this ends."""

        def limit(size):
            for pid in family_of(self.server.pid):
                with suppress(ProcessLookupError):
                    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        limit(0)
        yield
        limit(resource.RLIM_INFINITY)

    def carry_on(self, saves):
        """Until so many more annotations have been saved."""
        goal = len(self.team.saves) + saves
        wait_for(lambda: len(self.team.saves) >= goal or self.team.faults)

    def finish(self, job, seconds=120):
        def ended():
            time.sleep(0.2)
            state = self.call("GET", f"jobs/{job}").json()
            return state["state"] not in ("queued", "running") and state

        return wait_for(ended, seconds)

    def verify(self):
        """Stop the team and check everything. Gives the errors of jobs that had to be retried."""
        team = self.team
        team.end()
        assert team.faults == []
        assert [each.args for each in [self.server, *self.workers] if each.poll() is not None] == []
        retried = []
        for (job,) in self.rows("SELECT id FROM annotation_job WHERE NOT routine ORDER BY id"):
            if (ending := self.finish(job))["state"] == "failed":
                retried.append(ending["error"])
                self.call("POST", f"jobs/{job}/retry")
                assert self.finish(job)["state"] == "done"
        stored = self.rows("SELECT id, revision, spans, state FROM annotation_annotation")
        assert {pk: (n, _ranges(spans)) for pk, n, spans, _ in stored if n} == team.saves
        assert {(n, state) for _, n, _, state in stored} == {(2, "submitted")}
        decided = self.rows("SELECT conflict_id, spans FROM annotation_decision")
        assert {pk: _ranges(spans) for pk, spans in decided} == team.decisions
        documents = self.rows("SELECT count(*) FROM annotation_document")
        assert documents == [(sum(team.imports.values()),)]
        assert [what for what, rows in WRONG.items() if self.rows(f"SELECT 1 FROM {rows}")] == []
        assert all(team.check_export(self.call, job) for job in team.exports)
        wait_for(lambda: not self.rows("SELECT 1 FROM annotation_job WHERE finished IS NULL"))
        assert self.others or self.rows("PRAGMA integrity_check") == [("ok",)]
        return retried

    def rows(self, query):
        if self.others:
            database = psycopg.connect(self.others["PostgreSQL"].url)
        else:
            database = sqlite3.connect(self.installation.home / "goldspan.sqlite3")
        with closing(database):
            return database.execute(query).fetchall()

    def _start(self, *words):
        self.installation.start(*words)
        return self.installation.processes[-1]

    def _serve(self):
        self.server = self._start("serve", "--port", self.port)
        wait_for(lambda: servers.is_listening(self.port))

    def _child(self, *, is_worker):
        def found():
            for pid in children_of(self.server.pid):
                with suppress(FileNotFoundError, ProcessLookupError):
                    words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
                    if ("worker" if is_worker else "serve") in words:
                        return pid
            return None

        return wait_for(found)


def _ranges(packed):
    return [(start, end) for start, end, *_ in json.loads(packed)]
