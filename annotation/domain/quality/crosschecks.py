"""Taggers check the gold: where one is sure that it is wrong joins the suspected errors."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings

from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.quality import suspicions
from annotation.domain.taggers import lessons, loop, options, versions
from annotation.models import Job, Layer
from tagging.fitting import fit
from tagging.records import Record

if TYPE_CHECKING:
    from tagging.crosscheck import Suspect

FEWEST_SPANS = 200  # of gold, below which a tagger is wrong more often than the people
QUICK = ("hmm", "crf")


def tagger_for(layer: Layer) -> str:
    """The encoder only where it is in use, as it has then read most of the gold already."""
    used = versions.in_use(layer)
    if used and used.tagger == "encoder":
        return used.tagger
    return settings.TAGGER if settings.TAGGER in QUICK else "crf"


@jobs.job("Checking the gold with a tagger", queue=Job.Queue.TAGGERS)
def check_gold(job: Job, progress: jobs.Progress) -> jobs.Result:
    """Of a very large layer, each run reads another sample."""
    from tagging.crosscheck import suspects

    layer = jobs.layer_of(job)
    finished = list(layer.tasks.finished().order_by("id").values_list("id", flat=True))
    sample = lessons.sample(layer, finished, seed=job.seen or job.id)
    name = tagger_for(layer)
    chosen = options.settings_for(layer, name, {}, fresh=False) | versions.local_settings()
    found = suspects(list(sample.values()), name, chosen, progress)
    count = suspicions.replace(layer, "tagger", _found(layer, list(sample.items()), found))
    return {"tagger": name, "documents": len(sample), "found": count}


def _found(
    layer: Layer, sample: Sequence[tuple[int, Record]], suspects: Sequence["Suspect"]
) -> Iterator[suspicions.Found]:
    """Those whose answer the layer's rules allow."""
    for at, start, end, gold, predicted, score in suspects:
        task_id, record = sample[at]
        if fit(layer.rules, record.text, record.tokens or (), predicted) == predicted:
            reading = "reads this differently" if predicted else "sees no entity here"
            reason = f"A tagger that learned from the other documents {reading}."
            phrase = record.text[start:end]
            yield suspicions.Found(task_id, phrase, start, end, gold, predicted, score, reason)


def _is_wanted(layer: Layer) -> bool:
    """It shares a worker with the loop, whose first suggestions must not wait for it."""
    if loop.is_running(layer):
        pretagged = loop.PRETAGGING.latest(layer)
        if not (pretagged and pretagged.finished):
            return False
    return loop.of_layer(layer).on and lessons.has_spans(layer, FEWEST_SPANS)


ROUTINE = Routine(
    check_gold,
    rest=timedelta(minutes=30),
    patience=30,
    waits_for_lull=True,
    needed=_is_wanted,
)
ROUTINES = [ROUTINE]
