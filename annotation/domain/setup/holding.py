"""Working under a layer's labels and rules while an admin may change them."""

from functools import wraps

import msgspec
from django.db import connection

from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.models import Job, Layer

VERSIONED = ["version", "overlap", "merge_adjacent", "edge_punctuation", "snap"]
TRIES = 3


def hold(layer: Layer) -> None:
    """Bring the object up to date, and make `wait_for_holders` wait for this transaction.

    Holders wait neither for each other nor for `layers.lock`.
    """
    # Django has no name for this lock. On SQLite a transaction is alone anyway.
    lock = " FOR KEY SHARE" if connection.vendor == "postgresql" else ""
    if _version(layer, lock) != layer.version:
        read_again(layer)


def wait_for_holders(layer: Layer) -> None:
    """Begin the transaction of a change that must see all that was written before it.

    It must go on to lock no task, since whoever has one may be waiting for it.
    """
    Layer.objects.select_for_update().only("id").get(id=layer.id)
    read_again(layer)


def catch_up(layer: Layer) -> None:
    """For a reader. Having read spans, it then knows every label that they name."""
    if _version(layer) != layer.version:
        read_again(layer)


def under_one_version(function: jobs.Function) -> jobs.Function:
    """A job that starts over if its layer changes. It reports progress before it keeps anything."""

    @wraps(function)
    def run(job: Job, progress: jobs.Progress) -> jobs.Result | msgspec.Struct:
        layer = jobs.layer_of(job)

        def watch(share: float) -> None:
            progress(share)
            if _version(layer) != begun:
                raise Clash("The layer has changed.")

        for _ in range(TRIES):
            catch_up(layer)
            begun = layer.version
            try:
                return function(job, watch)
            except Exception as error:  # a mix of two versions can fail in any way
                if isinstance(error, jobs.Cancelled) or _version(layer) == begun:
                    raise
        raise Clash("The layer's labels or rules kept changing meanwhile. Try again.")

    return run


def _version(layer: Layer, lock: str = "") -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT version FROM annotation_layer WHERE id = %s{lock}", [layer.id])
        (version,) = cursor.fetchone() or [layer.version]  # its project has just been deleted
    return int(version)


def read_again(layer: Layer) -> None:
    layer.refresh_from_db(fields=VERSIONED)
    layer.forget_labels()
