"""The routine that tokenizes new documents before anyone has to wait for it."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.domain.background import jobs
from annotation.domain.background.routines import Routine
from annotation.domain.text import segments
from annotation.models import Document, Job, Project, Segmentation


def untokenized(project: Project) -> QuerySet[Document]:
    stored = Segmentation.objects.filter(document=OuterRef("id"), tokenization=project.tokenization)
    return project.documents.filter(~Exists(stored), supplied="")


@jobs.job("Tokenizing")
def tokenize(job: Job, progress: jobs.Progress) -> jobs.Result:
    project, done = jobs.project_of(job), 0
    for sources in segments.sources_in(untokenized(project), progress):
        done += len(segments.of_documents(project.tokenization, sources))
    return {"documents": done}


ROUTINES = [Routine(tokenize, after=("documents:imported",))]
