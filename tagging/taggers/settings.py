"""What a caller may set. Each tagger reads the settings that concern it."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

import msgspec

from tagging.errors import converted

# These belong to a machine. A saved tagger never carries them, so a file cannot leak a key, or
# send its reader's text to an endpoint that the reader did not choose.
LOCAL = frozenset({"cache", "llm_url", "llm_model", "llm_key"})


class Endpoint(NamedTuple):
    url: str
    model: str


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    labels: dict[str, str] = {}  # the layer's labels, each with its description
    token_tags: bool = False  # one tag a token, for when there is no record to tell by
    patterns: list[dict[str, Any]] = []  # rules: as `patterns.read_patterns` gives them
    model: str = ""  # encoder, hub: a name on the Hugging Face Hub, or a folder
    label_map: dict[str, str] = {}  # hub: the model's labels to the layer's; "" leaves one out
    guidelines: str = ""  # llm
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    cache: str = ""  # encoder: a folder for the vectors of sentences that it has read
    llm_url: str = ""
    llm_model: str = ""
    llm_key: str = ""
    llm_timeout: Annotated[float, msgspec.Meta(gt=0)] = 120  # seconds for one answer

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        plain = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in given.items()}
        return converted(plain, cls, "The tagger's settings cannot be used")

    def __repr__(self) -> str:
        return f"Settings({self.portable()})"

    def portable(self) -> dict[str, Any]:
        """The settings that may be saved and shown."""
        return {k: v for k, v in msgspec.to_builtins(self).items() if k not in LOCAL}

    def endpoint(self) -> Endpoint | None:
        url = self.llm_url or os.environ.get("GOLDSPAN_LLM_URL")
        model = self.llm_model or os.environ.get("GOLDSPAN_LLM_MODEL")
        return Endpoint(url, model) if url and model else None

    def key(self) -> str:
        """The operator's key goes only to the operator's endpoint, never to a caller's."""
        operators = self.llm_url in ("", os.environ.get("GOLDSPAN_LLM_URL"))
        operators_key = os.environ.get("GOLDSPAN_LLM_KEY", "") if operators else ""
        return (self.llm_key or operators_key).strip()
