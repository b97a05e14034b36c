"""What people send, as the Structs that the domain takes. Pages, calls and commands share it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec
from django.http import HttpRequest

from tagging import storable
from tagging.errors import InputError

T = TypeVar("T")
S = TypeVar("S", bound=msgspec.Struct)

LARGEST_NUMBER = 2**63 - 1  # that the databases hold
NUL_REFUSED = "The request holds a NUL character, which cannot be stored."


def query(request: HttpRequest, shape: type[T]) -> T:
    return from_text(request.GET.dict(), shape)


def posted(request: HttpRequest, shape: type[T]) -> T:
    return from_text(request.POST.dict(), shape)


def from_text(fields: Mapping[str, Any], shape: type[T]) -> T:
    """Fields that are all text. An empty one is left out, and `a.b` is the key b of a mapping a."""
    plain: dict[str, str] = {}
    nested: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, value in fields.items():
        if "\0" in name or "\0" in value:
            raise InputError(NUL_REFUSED)
        if not value or name == "csrfmiddlewaretoken":
            continue
        outer, dot, key = name.partition(".")
        if dot:
            nested[outer][key] = value
        else:
            plain[name] = value
    made = convert({**plain, **nested}, shape, strict=False)
    check_sizes(msgspec.to_builtins(made))
    return made


def convert(data: Any, shape: type[T], *, strict: bool = True) -> T:
    try:
        return msgspec.convert(data, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise InputError(str(error).replace("`$.", "`")) from None


def narrowed(wide: msgspec.Struct, shape: type[S]) -> S:
    """A Struct without the fields that it adds to its base, `shape`."""
    return shape(**{name: getattr(wide, name) for name in shape.__struct_fields__})


def check_sizes(data: Any) -> None:
    """Refuse what is too deep to handle, and a number that would fail in a query."""
    for values in storable.levels(data):
        for value in values:
            if isinstance(value, int) and abs(value) > LARGEST_NUMBER:
                raise InputError(f"A number is past the limit of {LARGEST_NUMBER:,}.")
