"""Every request that is timed. A route that is not named here is asked plainly, by each method."""

import re
from collections.abc import Iterator, Sequence
from string import Template
from typing import Any

from django.urls import get_resolver, resolve

from benchmarks.scale.calls import PROJECT, Visitor

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
# These read and write nothing that grows with a project.
UNSIZED = """
    login logout link demo single-sign-on single-sign-on-done revoke-token
    api:password api:api-token api:invitation settings-withdraw api:uploads
    api:webhook api:deliveries POST:api:webhooks settings-remove-webhook
    job-retry api:retry-job remove-tagger DELETE:api:tagger
""".split()  # noqa: SIM905
# These are timed in turn, as people use them.
IN_TURN = ["api:next", "PUT:api:annotation", "api:next-conflicts", "api:decision", "api:step"]
IN_WORDS = [
    "GET $page/documents/",
    "GET $page/documents/?after=$deep",
    "GET $page/documents/?state=review",
    "GET $page/documents/?q=nowhere",
    "GET $page/documents/?q=Москва",
    "GET $page/documents/?label=L1",
    "GET $page/documents/?label=L1&span=nowhere",
    "GET $page/documents/?annotator=nobody",
    "GET $page/documents/?meta=via%3Dfax",
    "GET $page/documents/concordance/?q=$phrase",
    "GET $page/documents/concordance/?q=$phrase&after=$deep",
    "POST $page/documents/concordance/count/?q=$phrase",
    'POST $page/documents/changes/?label=L0 {"do": "relabel", "to_label": "L1"}',
    "GET $page/adjudicate/bulk/?above=50",
    "GET $page/quality/disagreements/",
    "GET $page/quality/disagreements/?kind=value",
    "GET $page/quality/annotators/mistakes/?annotator=annotator-0",
    "GET $page/quality/annotators/work/?annotator=annotator-0",
    "POST $page/settings/labels/$labels/retire/",
    "POST $page/settings/workflow/$batches/pause/",
    'POST $page/settings/people/$people/ {"role": "adjudicator"}',
    'POST $page/taggers/train {"tagger": "frequent"}',
    "GET /audit/",
    "GET /audit/?project=scale",
    "GET $api/documents",
    "GET $api/documents?q=$rare",
    "GET $api/concordance?q=$rare",
    "GET $api/conflicts",
    "GET $api/conflicts?order=uncertain",
    "GET $api/conflicts?phrase=nowhere",
    "GET $api/conflicts?annotator=annotator-1&label=L1",
    "GET $api/proposals?above=0.5",
    'POST $api/proposals {"above": 0.5}',
    "GET $api/mistakes?annotator=annotator-0",
    "GET $api/work?annotator=annotator-0",
    'POST $api/bulk-changes {"do": "relabel", "label": "L0", "to": "L1"}',
    'POST $api/imports {"text": "A new note."}',
    'POST $api/imports/preview {"text": "A new note."}',
    'POST $api/evaluations {"split": "train"}',
    'POST $api/releases {"name": "timed"}',
    'POST $api/values {"quotes": []}',
    'POST $api/tag {"text": "A new note."}',
    'POST $api/text/playground {"text": "A new note."}',
    'POST $api/text/versions {"normalize": ["nfkc"]}',
    'PUT $api/hidden-checks {"one_in": 10}',
    'POST $api/layers {"name": "second"}',
    'POST $api/members {"name": "newcomer"}',
    'PUT $api/members/$members {"role": "adjudicator"}',
    'POST $api/delete {"confirm": "scale"}',
    'PUT $layer/guidelines {"text": "Mark every name."}',
    'POST $layer/labels {"labels": [{"name": "NEW"}]}',
    'POST $layer/batches {"batch": {"name": "Third"}, "take": 100}',
    'POST $layer/pilots {"people": ["annotator-0", "annotator-1"]}',
    'PATCH /api/v1/labels/$labels {"name": "RENAMED"}',
    'PATCH /api/v1/labels/$labels {"value_kind": "text"}',
    'POST /api/v1/labels/$labels/merge {"into": $other_label}',
    'PATCH /api/v1/batches/$batches {"annotators": 3}',
    "POST /api/v1/imports/$newest_import/undo",
    "DELETE /api/v1/batches/$other_batch",
    'POST /api/v1/annotations/$submitted/return {"comment": "Please look again."}',
    'PUT /api/v1/suspicions/$suspicions/decision {"spans": []}',
    'POST /api/v1/tasks/$tasks/tokens {"edit": "split-token", "at": 1}',
    'POST /api/v1/tasks/$tasks/erase {"confirm": "$document"}',
    'PATCH /api/v1/users/$users {"active": false}',
    'POST /api/v1/users {"name": "another"}',
    'POST /api/v1/projects {"name": "another"}',
]


def lines(visitor: Visitor) -> list[str]:
    """A page that takes only POST is found out when it refuses GET."""
    named = {*UNSIZED, *IN_TURN}
    for line in IN_WORDS:
        method, path, *_ = Template(line).substitute(visitor.names).split(" ")
        name = resolve(path.partition("?")[0]).view_name
        named.add(f"{method}:{name}" if name.startswith("api:") else name)
    plain = [
        f"{method} {_filled(path)}"
        for path, name, methods in _routes(get_resolver().url_patterns)
        for method in methods
        if named.isdisjoint([name, f"{method}:{name}"])
    ]
    return [*sorted(plain, key=lambda line: line != "GET /"), *IN_WORDS]


def _routes(
    patterns: Sequence[Any], prefix: str = "/", space: str = ""
) -> Iterator[tuple[str, str, list[str]]]:
    for each in patterns:
        path = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            yield from _routes(each.url_patterns, path, f"{each.namespace}:" * bool(each.namespace))
        else:
            view = getattr(each.callback, "cls", None)
            methods = [method for method in METHODS if hasattr(view, method.lower())]
            yield path, f"{space}{each.name}", methods or ["GET"]


def _filled(path: str) -> str:
    path = path.replace("/api/v1/projects/<str:slug>/layers/<str:layer>", "$layer")
    path = path.replace("/api/v1/projects/<str:slug>", "$api")
    path = path.replace("/p/<str:slug>/<str:layer>", "$page").replace("<str:slug>", PROJECT)
    return re.sub(r"(\w+)/<.*?>", r"\1/$\1", path)
