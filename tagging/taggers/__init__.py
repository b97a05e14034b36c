"""The taggers: learn one from records, tag with it, save it and load it.

Importing this package is cheap. A tagger's own module, and NumPy with it, comes on first use.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from tagging import extras
from tagging.errors import InputError, check_choice
from tagging.records import Record
from tagging.taggers import storage
from tagging.taggers.base import Progress, Tagger
from tagging.taggers.settings import Settings

__all__ = ["TAGGERS", "Tagger", "default_name", "learn", "load", "save"]


class Kind(NamedTuple):
    """One row of TAGGERS. Its tagger is the class `class_name` in the module of the row's name."""

    class_name: str
    description: str
    neural: bool = False
    remote: bool = False
    needs_gold: bool = True

    def lacks(self, settings: Mapping[str, Any] = {}) -> str:
        """What must be done before this tagger can run; empty if nothing."""
        if self.neural:
            return extras.lack_of("neural")
        if self.remote and not Settings.checked(settings).endpoint():
            return (
                "This tagger needs an OpenAI-compatible endpoint. Set GOLDSPAN_LLM_URL and "
                "GOLDSPAN_LLM_MODEL, and GOLDSPAN_LLM_KEY if it asks for a key."
            )
        return ""

    @property
    def available(self) -> bool:
        return not self.lacks()


TAGGERS = {
    "rules": Kind("RuleTagger", "Terms and patterns, uploaded or from gold.", needs_gold=False),
    "frequent": Kind("FrequentTagger", "Each word's most frequent tag: the baseline."),
    "hmm": Kind("HmmTagger", "A hidden Markov model. Learns at once."),
    "crf": Kind("CrfTagger", "A conditional random field over words, affixes and shapes."),
    "encoder": Kind(
        "EncoderTagger", "A CRF over a pretrained encoder: the most from few labels.", neural=True
    ),
    "bilstm": Kind("BilstmTagger", "A neural network that needs no download.", neural=True),
    "hub": Kind(
        "HubTagger", "A token-classification model, as it is.", neural=True, needs_gold=False
    ),
    "llm": Kind(
        "LlmTagger", "A language model at the operator's endpoint.", remote=True, needs_gold=False
    ),
}


def default_name() -> str:
    return "encoder" if TAGGERS["encoder"].available else "crf"


def learn(
    name: str,
    records: Sequence[Record],
    settings: Mapping[str, Any] = {},
    progress: Progress | None = None,
) -> Tagger:
    """Fit a tagger to the gold of tokenized records. `progress` is told the share that is done."""
    annotated = [record for record in records if record.spans is not None]
    report = progress or (lambda _: None)
    tagger = _tagger_class(name, settings).learn(annotated, Settings.checked(settings), report)
    report(1.0)
    return tagger


def save(tagger: Tagger, path: storage.Location, card: Mapping[str, Any]) -> None:
    """Write one file. `card` is any JSON; its "segmenter" holds the Segmenter's arguments."""
    name = next(name for name, kind in TAGGERS.items() if kind.class_name == type(tagger).__name__)
    header = storage.Header(name, dict(card), tagger.settings.portable())
    storage.write(path, header, tagger.learned())


def load(path: storage.Location, settings: Mapping[str, Any] = {}) -> Tagger:
    """Read a saved tagger. `settings` gives what belongs to this machine, such as `cache`."""
    header, learned = storage.read(path)
    merged = Settings.checked(header.settings).portable() | dict(settings)
    tagger_class = _tagger_class(header.tagger, merged)
    return tagger_class(settings=Settings.checked(merged), card=header.card, **learned)


def _tagger_class(name: str, settings: Mapping[str, Any]) -> type[Tagger]:
    check_choice("tagger", name, TAGGERS)
    if lack := TAGGERS[name].lacks(settings):
        raise InputError(lack)
    found: type[Tagger] = getattr(import_module(f"{__name__}.{name}"), TAGGERS[name].class_name)
    return found
