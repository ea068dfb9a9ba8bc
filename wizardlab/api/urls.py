from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, include, path

from wizardlab.api.views import api

_patterns, _app, _namespace = api.urls
# A token takes the place of signing in. The description is open to all, and holds no data.
for _pattern in _patterns:
    assert isinstance(_pattern, URLPattern)
    login_not_required(_pattern.callback)

urlpatterns = [path("v1/", include((_patterns, _app), namespace=_namespace))]
