"""A script or a stylesheet with all that it imports, as one response.

A browser spends more on fetching thirty small modules, even from its cache, than on running them.
The sources are plain ES modules and CSS, and work unjoined too. Modules may use `import { a }`,
`import * as a`, and `export` before a const, a function or a class. Any other form is left as it
is, and the browser refuses it.
"""

import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from posixpath import dirname, join, normpath

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from annotation.site.middleware import Handler

JOINED_URL = settings.STATIC_URL.removesuffix("/") + "-joined/"

_ROOT = Path(settings.STATICFILES_DIRS[0])
_TYPES = {".js": "text/javascript", ".css": "text/css"}
_IMPORT = re.compile(r'^(?:@import|import (?:\* as )?(\w+|{[\w\s,]+}) from) "(.+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|function|async function|class) (\w+))", re.MULTILINE)


def joined_files(respond: Handler) -> Handler:
    """Their addresses change with the files, as those of static files do."""
    files = (path for path in _ROOT.rglob("*") if path.suffix in _TYPES)
    names = {path.relative_to(_ROOT).as_posix() for path in files}
    served = {JOINED_URL + name: name for name in names}

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not (name := served.get(request.path)):
            return respond(request)
        return HttpResponse(
            _joined(name),
            content_type=f"{_TYPES[Path(name).suffix]}; charset=utf-8",
            headers={"Cache-Control": "max-age=315360000, public, immutable"},
        )

    return middleware


@cache
def _joined(name: str) -> str:
    if name.endswith(".css"):
        return "\n".join([*map(_joined, _imports(name)), _IMPORT.sub("", _source(name))])
    modules = TopologicalSorter(_graph(name)).static_order()
    return "\n".join(["const MODULES = {};", *map(_in_own_scope, modules)])


def _source(name: str) -> str:
    return (_ROOT / name).read_text(encoding="utf-8")


def _beside(name: str, relative: str) -> str:
    return normpath(join(dirname(name), relative))


def _imports(name: str) -> list[str]:
    return [_beside(name, found[2]) for found in _IMPORT.finditer(_source(name))]


def _graph(name: str) -> dict[str, list[str]]:
    graph, waiting = {}, [name]
    for each in waiting:
        if each not in graph:
            graph[each] = _imports(each)
            waiting += graph[each]
    return graph


def _in_own_scope(name: str) -> str:
    source = _IMPORT.sub(
        lambda found: f'const {found[1]} = MODULES["{_beside(name, found[2])}"];', _source(name)
    )
    exports = ", ".join(_EXPORT.findall(source))
    return f'{{ // {name}\n{_EXPORT.sub("", source)}MODULES["{name}"] = {{ {exports} }};\n}}'
