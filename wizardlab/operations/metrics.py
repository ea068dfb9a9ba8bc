"""Prometheus metrics. They come from the database, so any web process gives the whole site's."""

from collections.abc import Iterator
from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from prometheus_client.core import CollectorRegistry, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from wizard_app.chat.models import RUNNING_STATES, Dialogue, Sweep, Turn
from wizard_app.crowd.models import ACTIVE, Payment, Visit
from wizard_app.jobs import health

RECENT_TURNS = 2000


def token() -> str:
    return salted_hmac("metrics", "token", algorithm="sha256").hexdigest()


def _gauge(name: str, about: str, label: str, values: dict[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"wizardlab_{name}", about, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


def _counted(name: str, about: str, rows: QuerySet[Dialogue | Visit | Payment], by: str) -> Metric:
    return _gauge(name, about, by, dict(rows.order_by().values_list(by).annotate(Count("pk"))))


class Site(Collector):
    def collect(self) -> Iterator[Metric]:
        now, queues = timezone.now(), health.queues()
        running = Dialogue.objects.filter(state__in=RUNNING_STATES)
        yield _counted("dialogues_running", "By what they wait for.", running, "state")
        yield _counted("dialogues_ended", "So far.", Dialogue.objects.exclude(ending=""), "ending")
        yield _counted("visits", "People here.", Visit.objects.filter(step__in=ACTIVE), "step")
        yield _counted("payments", "So far.", Payment.objects.filter(visit__cohort="real"), "state")
        for name, about in (
            ("depth", "Tasks waiting or running."),
            ("oldest_seconds", "The age of the oldest task."),
            ("workers", "Workers that are alive."),
        ):
            values = {queue.name: getattr(queue, name) for queue in queues}
            yield _gauge(f"queue_{name}", about, "queue", values)

        recent = Turn.objects.order_by("-pk").values_list("sent_at", "timings")[:RECENT_TURNS]
        since = now - timedelta(minutes=5)
        times = sorted(t["panel_ms"] for at, t in recent if at and at > since and "panel_ms" in t)
        ranks = {str(q): times[int(q * len(times))] / 1000 for q in (0.5, 0.99) if times}
        yield _gauge("panel_seconds", "From a message to its panel, lately.", "rank", ranks)
        for last in Sweep.objects.values_list("last_at", flat=True):
            about = "Since a sweeper last ran."
            yield GaugeMetricFamily("wizardlab_sweep_age_seconds", about, (now - last).seconds)


@login_not_required
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    if not constant_time_compare(request.headers.get("authorization", ""), f"Bearer {token()}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    registry = CollectorRegistry()
    registry.register(Site())
    ProcessCollector(registry=registry)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
