"""Each annotator's scores against the gold, typical errors and pace, kept fresh by a routine."""

from datetime import timedelta

from django.db.models import Exists, OuterRef

from annotation.domain import records
from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.records import Part
from annotation.models import Annotation, Job


@jobs.job("Scoring the annotators")
def measure(job: Job, progress: jobs.Progress) -> jobs.Result:
    from tagging.metrics.annotators import annotators

    layer = jobs.layer_of(job)
    worked = layer.tasks.filter(Exists(Annotation.objects.filter(task=OuterRef("id"))))
    stream = records.stream(layer, worked, Part.TOKENS | Part.WORK, progress)
    reports = annotators(record for _, record in stream)
    return {"annotators": [{"name": name, **report} for name, report in reports.items()]}


ROUTINE = Routine(measure, rest=timedelta(seconds=5))
ROUTINES = [ROUTINE]
