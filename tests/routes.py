"""Every page and call, with addresses that lead to the rows of `tests.scene`."""

import re

from django.urls import get_resolver

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
# Other words in paths for the rows of the scene.
SAME = {
    "documents": "tasks",
    "history": "steps",
    "import": "imports",
    "export": "jobs",
    "workflow": "batches",
    "people": "members",
    "invite": "invitations",
    "versions": "taggers",
}


def routes(patterns=None, prefix="/", space=""):
    """Each one's path, its name, whether it is a call of the API, and its methods."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, path, f"{each.namespace}:" * bool(each.namespace))
        elif view := getattr(each.callback, "cls", None):
            yield path, each.name, True, [m for m in METHODS if hasattr(view, m.lower())]
        else:
            yield path, f"{space}{each.name}", False, METHODS


def filled(path, ids):
    path = path.replace("<str:slug>", "notes").replace("<str:layer>", "entities")
    path = path.replace("<slug:verb>", "pause" if "workflow" in path else "retire")
    return re.sub(r"([\w-]+)/<.*?>", lambda m: f"{m[1]}/{ids[SAME.get(m[1], m[1])]}", path)
