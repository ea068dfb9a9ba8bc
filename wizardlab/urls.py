"""Every route needs a signed-in member of staff, unless its view says otherwise."""

from django.urls import include, path

from wizard_app.chat.consumers import VisitConsumer
from wizard_app.crowd import views as crowd
from wizardlab import pages
from wizardlab.operations import metrics

urlpatterns = [
    path("healthz", pages.health, name="health"),
    path("metrics", metrics.page, name="metrics"),
    path("s/<str:code>/", crowd.enter, name="enter"),
    path("v/<uuid:visit_id>/", crowd.visit_page, name="visit"),
    path("api/", include("wizardlab.api.urls")),
    path("", include("wizardlab.console.urls")),
]

sockets = [
    path("healthz", pages.HealthSocket.as_asgi(), name="health-socket"),
    path("v/<uuid:visit_id>/socket", VisitConsumer.as_asgi(), name="socket"),
]
