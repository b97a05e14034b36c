"""Tries the demo of an installed Goldspan. Run it with that installation's own Python.

Without the extras pip is free to choose other versions of the libraries than the tests have.
"""

import html
import importlib
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import httpx

import tagging

EXTRAS = {"safetensors", "spacy", "torch", "transformers"}


def import_everything():
    for module in pkgutil.walk_packages(tagging.__path__, "tagging."):
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            if error.name not in EXTRAS:
                raise


def visit_every_screen(link):
    with httpx.Client(base_url=link.partition("/demo")[0], timeout=60) as client:
        client.get(link).raise_for_status()
        overview = client.get("/p/claims-intake/entities/overview/").text
        screens = set(re.findall(r'href="(/p/claims-intake/entities/\w+/)"', overview))
        pages = [client.get(path).raise_for_status().text for path in [*screens, "/api/v1/"]]
        assets = {path for page in pages for path in re.findall(r'"(/static/[^"]+)"', page)}
        for path in assets:
            client.get(html.unescape(path)).raise_for_status()
    assert len(screens) >= 10 and len(assets) >= 10, (screens, assets)
    print(f"{len(screens)} screens and {len(assets)} styles and scripts were served.")


def main():
    assert Path(sys.prefix) in Path(tagging.__file__).parents, "this is not an installation"
    import_everything()
    command = [Path(sys.executable).with_name("goldspan"), "demo", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd="/") as demo:
        try:
            visit_every_screen(next(line.split()[-1] for line in demo.stdout if "http" in line))
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
