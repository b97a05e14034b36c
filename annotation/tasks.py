"""The workers' door: one Celery task, which runs whichever job it is given."""

from django.db import close_old_connections

from annotation.domain.background import jobs, routines, sending
from annotation.site.celery import app


@app.task(name=sending.CELERY_TASK)
def run_job(job_id: int) -> None:
    close_old_connections()
    if not routines.stands_back(job_id):
        jobs.run(job_id)
