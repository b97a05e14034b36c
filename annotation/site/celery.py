"""The Celery app. It only carries job ids: the Job table is the source of truth."""

from celery import Celery
from django.conf import settings

BROKER = settings.REDIS_URL or "memory://localhost"

app = Celery("goldspan", broker=BROKER, include=["annotation.tasks"])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,  # the sweep sends again whatever was lost
    # No limit, as a solo worker fetches nothing while it works. With a limit, one acknowledgement
    # that is lost in an outage of Redis would keep it from ever fetching again.
    worker_prefetch_multiplier=0,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options=(
        {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
        if settings.REDIS_URL
        else {"polling_interval": 0.02}
    ),
)
