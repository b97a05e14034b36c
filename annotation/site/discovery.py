"""Finds what a package's modules declare, so that adding a page or a job is adding one file."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any


@cache
def declared(package: str, name: str) -> list[Any]:
    """The items of every list called `name` in the package's modules."""
    path = import_module(package).__path__
    modules = [import_module(f"{package}.{each.name}") for each in pkgutil.iter_modules(path)]
    return [item for module in modules for item in getattr(module, name, ())]
