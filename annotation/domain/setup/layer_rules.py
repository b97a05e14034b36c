"""Changing a layer's name and rules. A rule that existing work breaks is refused."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from msgspec import UNSET, UnsetType

from annotation.domain import records
from annotation.domain.actions import log
from annotation.domain.adjudicating import gold
from annotation.domain.annotating.batches import Fraction
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.names import check_path_name
from annotation.domain.records import Part
from annotation.domain.setup import holding, layers
from annotation.models import Job, Layer, Task, User
from tagging.errors import InputError
from tagging.rules import Rules

# What each rule says when it is off, and when it is on.
WORDING = {
    "overlap": ("Spans may not overlap.", "Spans may overlap and nest."),
    "merge_adjacent": (
        "Neighbours of one label may be separate spans.",
        "Neighbours of one label must be one span.",
    ),
    "edge_punctuation": (
        "A span may not start or end with punctuation.",
        "A span may start or end with punctuation.",
    ),
    "snap": ("A span may start or end inside a token.", "Spans must be whole tokens."),
}
EXAMPLES = 3
IN_FLIGHT = timedelta(minutes=1)  # by which the time on a save may lie before its commit


class LayerFields(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """What is left out stays as it is."""

    name: str | UnsetType = UNSET
    blind_share: Fraction | UnsetType = UNSET
    overlap: bool | UnsetType = UNSET
    merge_adjacent: bool | UnsetType = UNSET
    edge_punctuation: bool | UnsetType = UNSET
    snap: bool | UnsetType = UNSET


def change(*, layer: Layer, fields: LayerFields, by: User | None = None) -> Job | None:
    """Change a layer. If a rule gets stricter, a job reads the work first and then sets them."""
    given: dict[str, Any] = msgspec.to_builtins(fields)
    changed = {name: value for name, value in given.items() if value != getattr(layer, name)}
    rules = {name: changed.pop(name) for name in WORDING if name in changed}
    if rules and layer.token_tags:
        raise InputError("A token layer has one tag a token, and no other rules.")
    if changed:
        check_path_name("layer", changed.get("name", layer.name), longest=60)
        try:
            with transaction.atomic():
                Layer.objects.filter(id=layer.id).update(**changed)
                log("layer:changed", by=by, layer=layer, **changed)
        except IntegrityError:
            raise Clash(f"The project already has a layer “{changed['name']}”.") from None
        layer.refresh_from_db(fields=list(changed))
    if _stricter(rules):
        return jobs.carry_out(tighten.new(layer=layer, by=by, params=rules))
    if rules:
        _set(layer, rules, by)
    return None


@jobs.job("Checking the work against the new rules")
def tighten(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer, began = jobs.layer_of(job), timezone.now() - IN_FLIGHT
    # Only the rules that get stricter are judged: nothing else can stand in their way.
    rules = replace(Rules(overlap=True), **_stricter(job.params))
    worked = layer.tasks.exclude(state=Task.State.OPEN, annotations=None)
    _refuse_breaches(layer, rules, worked, progress)
    meanwhile = Q(annotations__updated__gte=began) | Q(decisions__created__gte=began)
    with transaction.atomic():
        holding.wait_for_holders(layer)
        _refuse_breaches(layer, rules, layer.tasks.filter(meanwhile).distinct(), None)
        _set(layer, job.params, job.by)
        return jobs.conclude(job, {})


def _stricter(rules: dict[str, bool]) -> dict[str, bool]:
    loosest = Rules(overlap=True)
    return {name: value for name, value in rules.items() if value != getattr(loosest, name)}


@transaction.atomic
def _set(layer: Layer, rules: dict[str, bool], by: User | None) -> None:
    layers.next_version(layer)
    Layer.objects.filter(id=layer.id).update(**rules)
    layer.refresh_from_db(fields=list(rules))
    note = " ".join(WORDING[name][value] for name, value in rules.items())
    layers.announce(layer, "rules:changed", note, by=by, **rules)


def _refuse_breaches(
    layer: Layer, rules: Rules, among: QuerySet[Task], progress: jobs.Progress | None
) -> None:
    count, examples = 0, []
    for count, breach in enumerate(_breaches(layer, rules, among, progress), start=1):
        if count <= EXAMPLES:
            examples.append(breach)
    if count:
        documents = "1 document breaks" if count == 1 else f"{count:,} documents break"
        raise InputError(
            f"The rules stay as they were, because the work in {documents} the new ones. "
            f"Correct it first, or start a new layer. {' '.join(examples)}"
        )


def _breaches(
    layer: Layer, rules: Rules, among: QuerySet[Task], progress: jobs.Progress | None
) -> Iterator[str]:
    parts = Part.WORK | Part.TOKENS if rules.needs_tokens else Part.WORK
    for chunk in records.chunks(layer, among, parts, progress):
        settled = gold.of_tasks(layer, chunk)
        for pk, record in chunk.items():
            marked = {f"{work.annotator}'s": work.spans for work in record.annotations}
            for whose, spans in (marked | {"gold": list(settled[pk])}).items():
                try:
                    rules.check(record.text, spans, record.tokens or ())
                except InputError as error:
                    yield f"In “{record.id}”, {whose} {error}"
                    break
