"""Finds what a package's modules declare, so that adding a page or a job is adding one file."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any


@cache
def declared(package: str, name: str) -> list[Any]:
    """The items of every list called `name` in the package's modules."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    modules = [import_module(each.name) for each in found]
    return [item for module in modules for item in getattr(module, name, ())]
