"""Choosing a tagger and its settings. A new version starts from those of its tagger's last."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any

import msgspec
from django.conf import settings

from annotation.domain.identity import access
from annotation.domain.importing.uploads import Content
from annotation.domain.setup import guidelines, labels
from annotation.domain.taggers import versions
from annotation.models import Layer, User
from tagging import taggers
from tagging.errors import InputError, check_choice

PATTERN_BYTES = 20_000_000
PRETRAINED = ("encoder", "hub")  # the taggers that take a model


class TrainingOptions(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """`patterns` is the text of a file of terms or patterns, and `label` is for those with none."""

    layer: str | None = None
    tagger: str | None = None
    patterns: str = ""
    label: str = ""
    model: Annotated[str, msgspec.Meta(max_length=500)] = ""
    label_map: dict[str, str] = {}
    fresh: bool = False  # do without the patterns, model and label map of earlier versions


def default_tagger() -> str:
    """Never one that sends text away."""
    name: str = settings.TAGGER or taggers.default_name()
    if name not in learners():
        raise InputError(f"GOLDSPAN_TAGGER is “{name}”. Set it to one of: {', '.join(learners())}.")
    return name


def learners() -> list[str]:
    """The taggers that gold improves."""
    return [name for name, kind in taggers.TAGGERS.items() if kind.needs_gold or name == "rules"]


def check_tagger(name: str) -> None:
    check_choice("tagger", name, taggers.TAGGERS)
    if lack := taggers.TAGGERS[name].lacks():
        raise InputError(lack)


def given_settings(
    layer: Layer, name: str, options: TrainingOptions, by: User | None
) -> dict[str, Any]:
    """The settings that the options name, checked."""
    if options.model and by:  # it is a path on the server, or has the server download something
        access.require_admin(by)
    if options.patterns and name != "rules":
        raise InputError(f"Terms and patterns are for the rules tagger, not for {name}.")
    if options.model and name not in PRETRAINED:
        raise InputError(f"A model is for the encoder and hub taggers, not for {name}.")
    if options.label_map and name != "hub":
        raise InputError(f"A label map is for the hub tagger, not for {name}.")
    given: dict[str, Any] = {"model": options.model.strip(), "label_map": options.label_map}
    if "\0" in f"{options.patterns}{options.model}{''.join(options.label_map)}":
        raise InputError("The settings hold a NUL character. Is the file UTF-16? Save it as UTF-8.")
    if options.patterns:
        from tagging.taggers.patterns import read_patterns

        _check_size(options.patterns.encode(errors="replace"))
        given["patterns"] = read_patterns(options.patterns, options.label)
    named = [each["label"] for each in given.get("patterns", ())]
    require_labels(layer, [*named, *filter(None, options.label_map.values())], by)
    return {key: value for key, value in given.items() if value}


def require_labels(layer: Layer, names: Collection[str], by: User | None) -> None:
    """A layer with no label takes these. In any other, a new name is more likely a slip."""
    known = layer.label_set.by_name
    if names and not known:
        labels.add_labels(layer=layer, names=names, by=by)
    elif strangers := [name for name in names if name not in known]:
        raise InputError(
            f"“{layer.name}” has no label “{strangers[0]}”. Add it in Settings, or use one of: "
            f"{', '.join(label.name for label in layer.label_set.active[:30])}."
        )


def settings_for(
    layer: Layer, name: str, given: Mapping[str, Any], *, fresh: bool
) -> dict[str, Any]:
    """All that `tagging.taggers.learn` is told, but for what belongs to this machine."""
    earlier = {} if fresh else _inherited(layer, name)
    if given.get("model", earlier.get("model")) != earlier.get("model"):
        earlier.pop("label_map", None)  # it was for another model's labels
    chosen = {**earlier, **given, "token_tags": layer.token_tags}
    if patterns := [*earlier.get("patterns", ()), *given.get("patterns", ())]:
        chosen["patterns"] = list({repr(sorted(each.items())): each for each in patterns}.values())
    if name == "hub" and not chosen.get("model"):
        raise InputError(
            "The hub tagger needs a model. Name one under Train now, or run: goldspan train "
            f"{layer.project.slug} --tagger hub --model dslim/bert-base-NER"
        )
    if name == "llm":
        chosen["labels"] = {label.name: label.description for label in layer.label_set.active}
        chosen["guidelines"] = guidelines.text_of(layer)
    return {key: value for key, value in chosen.items() if value}


def read_file(file: Content) -> str:
    """The text of a file of terms or patterns."""
    content = file.read(PATTERN_BYTES + 1)
    _check_size(content)
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        raise InputError("The file of patterns is not UTF-8. Save it as that.") from None


def parse_label_map(pairs: Collection[str]) -> dict[str, str]:
    """From THEIRS=OURS. With nothing after the sign, the model's label is left out."""
    pairs = [pair for pair in pairs if pair.strip()]
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"“{pair}” does not map a label. Write it as PER=PERSON.")
    return {theirs.strip(): ours.strip() for theirs, _, ours in (p.partition("=") for p in pairs)}


def _check_size(patterns: bytes) -> None:
    if len(patterns) > PATTERN_BYTES:
        raise InputError(f"Terms and patterns can have at most {PATTERN_BYTES // 10**6} MB.")


def _inherited(layer: Layer, name: str) -> dict[str, Any]:
    last = layer.taggers.filter(tagger=name).order_by("id").last()
    if last is None:
        return {}
    names, earlier = versions.names_now(last), last.settings
    patterns = [each for each in earlier.get("patterns", ()) if each["label"] in names]
    mapped = earlier.get("label_map", {})
    if name == "hub":  # its labels that needed no map may have been renamed since
        mapped = {old: old for old in last.labels if old not in mapped.values()} | mapped
    return {
        "model": earlier.get("model", ""),
        "patterns": [each | {"label": names[each["label"]]} for each in patterns],
        "label_map": {theirs: names.get(ours, "") for theirs, ours in mapped.items()},
    }
