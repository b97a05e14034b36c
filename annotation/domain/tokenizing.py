"""The routine that tokenizes new documents before anyone has to wait for it."""

from django.db.models import Exists, OuterRef, QuerySet

from annotation.domain import jobs, segments
from annotation.domain.routines import Routine
from annotation.models import Document, Job, Project, Segmentation, bulk


def untokenized(project: Project) -> QuerySet[Document]:
    stored = Segmentation.objects.filter(document=OuterRef("id"), tokenization=project.tokenization)
    return project.documents.filter(~Exists(stored), supplied="")


@jobs.job("Tokenizing")
def tokenize(job: Job, progress: jobs.Progress) -> jobs.Result:
    assert job.project is not None
    documents = untokenized(job.project)
    total, done = documents.count(), 0
    for ids in bulk.id_chunks(documents):
        rows = Document.objects.filter(id__in=ids).values_list("id", "text", "supplied")
        sources = {pk: segments.Source(text, supplied) for pk, text, supplied in rows}
        segments.of_documents(job.project.tokenization, sources)
        done += len(ids)
        progress(done / max(total, done))
    return {"documents": done}


ROUTINES = [Routine(tokenize, after=("documents:imported",))]
