"""Schemathesis on the API's description, looking for a 500: make fuzz-api

python -m benchmarks.api_fuzzing PATH_OF_ST [EXAMPLES [MORE OPTIONS OF ST]]

It first tries every field at its extremes. It also fails if a job crashes, or if some call never
got past its refusals. GOLDSPAN_DATABASE_URL picks the database.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import django
import httpx


def main(program: str, examples: str = "50", *more: str) -> int:
    # Generated names must reach no model hub or language model.
    for name in [name for name in os.environ if name.startswith("GOLDSPAN_LLM_")]:
        del os.environ[name]
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "HF_HUB_OFFLINE": "1"}
    django.setup()
    from django.conf import settings

    from benchmarks.api_fuzzing import calls, extremes, server

    folder = settings.HOME
    os.environ["HF_HUB_CACHE"] = str(folder)
    with server.empty_installation():
        token, right = calls.prepare()
        (folder / "right.json").write_text(json.dumps(right))
        undoing = server.Undoing()
        transport = httpx.WSGITransport(undoing.answer)
        headers = {"Authorization": f"Token {token}"}
        with httpx.Client(transport=transport, base_url=undoing.url, headers=headers) as api:
            extremes.send(api, right)
        command = [
            *(Path(program).absolute(), "run", f"{undoing.url}/api/v1/openapi.json"),
            *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
            *("--header", f"Authorization: Token {token}", "--max-examples", examples),
            *("--seed", "1", "--phases", "coverage,fuzzing", "--suppress-health-check", "all"),
            *("--no-shrink", "--continue-on-failure", *more),
        ]
        hooks = {"SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("hooks.py"))}
        with subprocess.Popen(command, cwd=folder, env=os.environ | hooks) as run:
            undoing.serve_while(lambda: run.poll() is None)
    return max(run.returncode, not undoing.report())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
