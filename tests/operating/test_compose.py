"""docker-compose.yml without Docker: each service's own command, against real servers."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE

import httpx
import pytest
import yaml

from tests.installation import ROOT, wait_for
from tests.operating import servers

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def test_only_the_web_port_is_published_and_all_that_stays_up_is_checked():
    assert [name for name, each in SERVICES.items() if "ports" in each] == ["web"]
    assert [name for name, each in SERVICES.items() if "healthcheck" not in each] == ["secrets"]
    assert re.search("^USER goldspan$", (ROOT / "Dockerfile").read_text(), re.M)


def test_every_variable_that_the_program_reads_can_be_set():
    sources = [ROOT / "annotation/site/settings.py", ROOT / "tagging/taggers/settings.py"]
    read = {name for each in sources for name in re.findall(r'"(GOLDSPAN_\w+)"', each.read_text())}
    for name in ("web", "worker", "quick-worker"):
        assert read - SERVICES[name]["environment"].keys() == {"GOLDSPAN_DEMO_KEY"}


@pytest.mark.skipif(not servers.AT_HAND, reason="needs Debian's PostgreSQL and Redis")
def test_the_services_come_up_healthy_and_run_a_job(tmp_path):
    secrets, port = tmp_path / "secrets", servers.free_port()
    secrets.mkdir()
    # Only places differ from the containers': every address becomes one on loopback.
    places = {"$$": "$", "0.0.0.0": "127.0.0.1", "8000": str(port), "/secrets/": f"{secrets}/"}
    path = [Path(sys.executable).parent, servers.POSTGRES, os.environ["PATH"]]
    env = {"PATH": ":".join(map(str, path)), "PYTHONPATH": str(ROOT)}
    env |= {"GOLDSPAN_HOME": str(tmp_path / "home")}

    def here(words):
        pattern = "|".join(map(re.escape, places))
        words = [re.sub(pattern, lambda found: places[found[0]], word) for word in words]
        if words[0] == "goldspan":
            return [sys.executable, "-m", "annotation", *words[1:]]
        return {"CMD": words[1:], "CMD-SHELL": ["sh", "-c", *words[1:]]}.get(words[0], words)

    def is_healthy(name):
        check = here(SERVICES[name]["healthcheck"]["test"])
        return subprocess.run(check, env=env, **servers.QUIET).returncode == 0

    passwords = set()
    for _ in range(2):
        subprocess.run(here(SERVICES["secrets"]["command"]), env=env, cwd=secrets, check=True)
        passwords.add((secrets / "postgres").read_text().strip())
    (password,) = passwords

    with ExitStack() as stack:
        postgres = servers.Postgres(password)
        postgres.command += SERVICES["postgres"]["command"][1:]
        stack.enter_context(postgres).kill()  # a worker that starts meanwhile waits for it
        redis = stack.enter_context(servers.Redis(SERVICES["redis"]["command"]))
        places |= {
            "postgres://goldspan@postgres:5432/goldspan": postgres.url,
            "redis://redis:6379": redis.url,
            "5432": str(postgres.port),
            "6379": str(redis.port),
        }
        given = {k: v for k, v in SERVICES["web"]["environment"].items() if v}
        env |= zip(given, here(list(given.values())), strict=True)
        assert not is_healthy("web") and not is_healthy("worker")
        early = subprocess.Popen(here(SERVICES["worker"]["command"]), env=env, stderr=PIPE)
        stack.enter_context(early)
        stack.callback(early.terminate)
        assert any(b"Trying again" in line for line in early.stderr)
        postgres.start()
        for name in ("web", "quick-worker"):
            process = stack.enter_context(
                subprocess.Popen(here(SERVICES[name]["command"]), env=env)
            )
            stack.callback(process.send_signal, signal.SIGTERM)
        for name in SERVICES.keys() - {"secrets"}:
            wait_for(lambda name=name: is_healthy(name))

        def goldspan(*words):
            return subprocess.check_output(here(["goldspan", *words]), env=env, input=b"").decode()

        goldspan("user", "add", "root", "--admin")
        headers = {"Authorization": f"Token {goldspan('user', 'token', 'root').strip()}"}
        api = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False
        )
        job = api.post("/api/v1/projects/notes/imports", json={"text": "Ada met Bo."})
        wait_for(lambda: api.get(job.headers["Location"]).json()["state"] == "done")
        assert "The taggers queue is being taken" in goldspan("doctor")
        api.close()
