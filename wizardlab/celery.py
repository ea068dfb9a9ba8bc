import os

from celery import Celery
from django.conf import settings

# Django's checks query the database, which may be down or on another thread just now.
os.environ["CELERY_SKIP_CHECKS"] = "1"

app = Celery("wizardlab", broker=settings.REDIS_URL or "memory://")
app.conf.update(
    imports=["wizard_app.chat.tasks", "wizard_app.jobs.running"],
    task_ignore_result=True,
    # A lost task is sent again by the sweeper, so the broker need neither keep nor retry it.
    broker_connection_timeout=2,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 30, "socket_connect_timeout": 2, "max_retries": 0},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
)
app.set_default()
app.loader.import_default_modules()
