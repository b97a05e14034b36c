"""Schemathesis on the API's description, looking for a 500: make fuzz-api

python -m benchmarks.api_fuzzing PATH_OF_ST [EXAMPLES [PHASES]]

It starts a server of its own, on a project with one of everything, so that calls get past their
404s. Generated names must reach no model hub or language model, so those are switched off.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.installation import Installation

SCENE = """
import json, django
from django.test.utils import setup_test_environment

django.setup()
setup_test_environment()
from annotation.domain.identity import people
from annotation.site.schema import migrate
from tests.scene import make_scene

migrate()
scene = make_scene()
user = people.add_user(name=scene.people["annotator"].username, admin=True)
print(json.dumps(scene.ids | {"token": people.new_token(user=user)}))
"""


def configuration(paths: dict[str, object], ids: dict[str, object]) -> str:
    """Each layer, and each id in a path, is one that exists."""
    lines = ["[parameters]", '"path.slug" = "notes"']
    lines += [f'"{place}.layer" = "entities"' for place in ("path", "query", "body")]
    for path in paths:
        found = re.search(r"([\w-]+)/\{(id|name)\}", path)
        if found and found[1] in ids:
            value = f'"path.{found[2]}" = {json.dumps(ids[found[1]])}'
            lines += ["[[operations]]", f'include-path = "{path}"', f"parameters = {{ {value} }}"]
    return "\n".join(lines)


def main(program: str, examples: str = "10", phases: str = "coverage,fuzzing") -> int:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder, "home")) as server:
        server.env = {name: value for name, value in server.env.items() if "_LLM_" not in name}
        server.env.pop("GOLDSPAN_WEBHOOK_URLS", None)
        server.env |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": folder, "GOLDSPAN_TAGGER": "hmm"}
        ids = json.loads(subprocess.check_output([sys.executable, "-c", SCENE], env=server.env))
        description = f"{server.serve()}/api/v1/openapi.json"
        paths = httpx.get(description, timeout=60).json()["paths"]
        Path(folder, "schemathesis.toml").write_text(configuration(paths, ids))
        command = [
            *(Path(program).absolute(), "run", description, "--seed", "1", "--phases", phases),
            *("--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"),
            *("--header", f"Authorization: Token {ids['token']}", "--max-examples", examples),
            *("--suppress-health-check", "all", "--no-shrink"),
            *("--exclude-operation-id", "revoke_api_token"),  # or the run would lose its own
        ]
        # Deleting comes last, so that the other calls have something to work on.
        failed = [
            subprocess.call([*command, which, "DELETE"], cwd=folder)
            for which in ("--exclude-method", "--include-method")
        ]
        print(Path(folder, "home-0.log").read_text())
        return max(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
