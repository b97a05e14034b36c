"""Each field of each call in turn, at values that fit its type but are seldom generated."""

import json
from collections.abc import Iterator
from typing import Any

import httpx

from annotation.api.reference import document
from benchmarks.api_fuzzing.calls import Fields

TEXTS = ["x" * 3000, "9" * 30, "²", "a\r\nb", " ", "ß" * 60, "9999-12-31T23:59:59-23:00"]
VALUES = {
    "string": TEXTS,
    "integer": [0, 2**15, 2**31, 2**63 - 1, -(2**63)],
    "number": [0, 1, 1e-320, 1e308, -1e308],
    "boolean": [True, False],
    "object": [each for text in TEXTS for each in ({text: "a"}, {"text": text})],
}
DESCRIPTION = json.loads(document())


def send(api: httpx.Client, right: dict[str, list[Fields]]) -> None:
    for path, calls in DESCRIPTION["paths"].items():
        for method, call in calls.items():
            request = right[call["operationId"]][-1]
            url, query, body = path.format(**request["path"]), request["query"], request["body"]
            asked = [each for each in call.get("parameters", ()) if each["in"] == "query"]
            for varied in _varied({"properties": {e["name"]: e["schema"] for e in asked}}, query):
                api.request(method, url, params=varied, json=body)
            for content in call.get("requestBody", {}).get("content", {}).values():
                for varied in _varied(content["schema"], body):
                    api.request(method, url, params=query, json=varied)


def _varied(schema: Fields, right: Any) -> Iterator[Any]:
    """Copies of `right`, each with one value changed."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        yield from _varied(DESCRIPTION["components"]["schemas"][name], right)
    elif "anyOf" in schema:
        for each in schema["anyOf"]:
            yield from _varied(each, right)
    elif "properties" in schema:
        fields = right or {}
        for key, inner in schema["properties"].items():
            yield from (fields | {key: each} for each in _varied(inner, fields.get(key)))
    elif "items" in schema:
        yield from ([each] for each in _varied(schema["items"], right[0] if right else None))
    else:
        yield from schema.get("enum") or VALUES.get(schema.get("type"), ())
