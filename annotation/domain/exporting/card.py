"""A release's dataset card, in Markdown, from its manifest."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tagging.formats import FORMATS

Manifest = Mapping[str, Any]

BASES = {
    "single": "one annotator marked it",
    "agreed": "all its annotators agreed",
    "decided": "an adjudicator decided",
    "bulk": "it was taken in bulk",
    "imported": "it was imported as gold",
}
SOURCES = {
    "proposal": "**Not all its spans are gold.** Each open conflict has the likeliest answer, "
    "which nobody has confirmed.",
    "suggestions": "**Its spans are not gold.** They are a tagger's suggestions.",
}
CHANGES = {
    "added": "added",
    "removed": "removed",
    "spans_changed": "with changed spans",
    "tokens_changed": "with changed tokens",
    "moved": "moved to another split",
}


def card(manifest: Manifest) -> str:
    sections = (_opening, _losses, _contents, _agreement, _difference, _making)
    return "\n\n".join(block for section in sections for block in section(manifest)) + "\n"


def _opening(manifest: Manifest) -> Iterator[str]:
    yield "# " + _plain(f"{manifest['project']}: {manifest['layer']}, {manifest['name']}")
    if manifest["simulated"]:
        yield "**The annotators of this dataset are simulated.** No person labelled it."
    if (source := manifest["policies"]["source"]) != "gold":
        yield SOURCES.get(source, f"**Its spans are not gold.** Their source is {_plain(source)}.")
    if manifest["description"]:
        yield _plain(manifest["description"])


def _losses(manifest: Manifest) -> Iterator[str]:
    yield "## What is missing"
    if manifest["policies"]["source"] == "gold":
        yield (
            "A document with an open conflict is left out. Those are the hard ones, so scores on a "
            "split that has lost many will be too high."
        )
    head = ("Split", "Lost to open conflicts", "Otherwise unfinished", "Rejected by the format")
    keys = ("lost_to_conflicts", "unfinished", "rejected")
    splits = manifest["splits"].items()
    yield _table(head, ([name, *(each[key] for key in keys)] for name, each in splits))
    if lost := ", ".join(f"{what} ({count:,})" for what, count in manifest["lost"].items()):
        yield f"Its files have no place for: {lost}."
    if manifest["held"]:
        yield f"Held outside the splits, as newer than the test set: {manifest['held']:,}."
    if manifest["policies"]["leave_out_leaks"]:
        yield f"Left out for leaking into a later split: {manifest['leaks']:,}."


def _contents(manifest: Manifest) -> Iterator[str]:
    splits = manifest["splits"]
    yield "## What it holds"
    rows = ([name, each["documents"], each["spans"]] for name, each in splits.items())
    yield _table(("Split", "Documents", "Spans"), rows)
    yield _table(
        ("Label", *splits, "Meaning"),
        (
            [name, *(each["labels"].get(name, 0) for each in splits.values()), meaning]
            for name, meaning in ((one["name"], one["description"]) for one in manifest["labels"])
        ),
    )
    bases = sorted({basis for each in splits.values() for basis in each["basis"]})
    yield _table(
        ("How a span came to be", *splits),
        (
            [BASES.get(basis, basis), *(each["basis"].get(basis, 0) for each in splits.values())]
            for basis in bases
        ),
    )


def _agreement(manifest: Manifest) -> Iterator[str]:
    yield "## Agreement"
    if not (found := manifest["agreement"]):
        yield "No document was annotated twice, so agreement is not known."
        return
    who = "simulated annotators" if manifest["simulated"] else "annotators"
    low, high = found["span_f1_interval"] or (None, None)
    yield (
        f"Before adjudication, among {found['annotators']:,} {who}, on the "
        f"{found['documents']:,} documents that two or more annotated (disputed ones included):"
    )
    rows = [
        ("Exact-span F1", _score(found["span_f1"])),
        ("Its 95% interval", f"{_score(low)} to {_score(high)}"),
        ("Cohen's kappa on tokens", _score(found["token_kappa"])),
        ("Krippendorff's alpha on tokens", _score(found["token_alpha"])),
        ("Unitizing alpha", _score(found["unitizing_alpha"])),
        *((f"F1 of {name}", _score(each["span_f1"])) for name, each in found["labels"].items()),
    ]
    yield _table(("Measure", "Value"), rows)


def _difference(manifest: Manifest) -> Iterator[str]:
    if previous := manifest["previous"]:
        yield f"## Since {_plain(previous['name'])}"
        rows = ((words, previous[kind]["count"]) for kind, words in CHANGES.items())
        yield _table(("Documents", "Count"), rows)


def _making(manifest: Manifest) -> Iterator[str]:
    contract, policies = manifest["contract"], manifest["policies"]
    steps = ", ".join(contract["normalization"]["steps"]) or "none"
    yield "## How it was made"
    yield (
        f"Goldspan {contract['goldspan']} froze it on {manifest['created'][:10]} as "
        f"{FORMATS[policies['format']].title}. Offsets are {contract['offsets']}. Normalization: "
        f"{steps}. Tokenizer: {contract['tokenization']['tokenizer']}. `manifest.json` has every "
        "policy and version, the rejected documents and each file's SHA-256."
    )


def _table(head: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    names = list(head)
    cells = [[f"{c:,}" if isinstance(c, int) else _plain(c) for c in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [names, ["---"] * len(names), *cells])


def _score(value: float | None) -> str:
    return "not defined" if value is None else f"{value:.3f}"


def _plain(text: str) -> str:
    """Someone's words on one line, with nothing in them that Markdown would act on."""
    return re.sub(r"([\\`*_\[\]<>|&#~])", r"\\\1", " ".join(text.split()))
