"""Making tasks."""

from annotation.domain.shares import Share
from annotation.models import Batch


def task_row(batch: Batch, document_id: int) -> dict[str, object]:
    """The columns of a new task in a batch."""
    wanted = batch.annotators + Share.DOUBLED.includes(document_id, batch.doubled_share)
    return {
        "document_id": document_id,
        "layer_id": batch.layer_id,
        "batch_id": batch.id,
        "position": document_id,
        "wanted": wanted,
        "places": wanted,
        "review": Share.REVIEWED.includes(document_id, batch.review_share),
    }
