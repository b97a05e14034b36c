"""Imports run one way: the doors, then the domain, then the models, then tagging."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOORS = ("annotation.views", "annotation.api", "annotation.commands", "annotation.tasks")


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("tagging", ("annotation", "django", "rest_framework", "celery")),
        ("annotation/models", ("annotation.domain", *DOORS)),
        ("annotation/domain", DOORS),
    ],
)
def test_imports_run_one_way(folder, barred):
    paths = list((ROOT / folder).rglob("*.py"))
    wrong = [
        (path, name) for path in paths for name in imported_by(path) if name.startswith(barred)
    ]
    assert paths
    assert wrong == []
