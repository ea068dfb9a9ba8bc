"""Admins run studies and money. Researchers read and export the studies that they are given."""

import functools
from collections.abc import Callable
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from inference.errors import InputError
from wizard_app.crowd.models import Cohort
from wizard_app.studies.models import Study


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def admin_only[View: Callable[..., HttpResponseBase]](view: View) -> View:
    @functools.wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not user_of(request).is_superuser:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return cast(View, checked)


def action(view: Callable[..., HttpResponseBase | str | None]) -> Callable[..., HttpResponseBase]:
    """An admin's button. Its page comes back, with what the view says or with its error."""

    @admin_only
    @require_POST
    @functools.wraps(view)
    def pressed(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            said = view(request, **kwargs)
        except InputError as error:
            messages.error(request, str(error))
        else:
            if isinstance(said, HttpResponseBase):
                return said
            if said:
                messages.success(request, said)
        back = request.headers.get("referer", "")
        ours = {request.get_host(), *([settings.PUBLIC_URL.netloc] if settings.PUBLIC_URL else [])}
        return redirect(back if url_has_allowed_host_and_scheme(back, ours) else "studies")

    return pressed


def studies_of(user: User) -> QuerySet[Study]:
    if user.is_superuser:
        return Study.objects.all()
    return Study.objects.filter(Q(pk__in=Study.objects.filter(researchers=user)) | Q(is_demo=True))


def access_study(request: HttpRequest, study_id: int) -> Study:
    return get_object_or_404(studies_of(user_of(request)), pk=study_id)


def cohort_of(request: HttpRequest, study: Study) -> str:
    """The cohort that a study's page is asked to show."""
    asked = request.GET.get("cohort", "")
    if asked in (Cohort.SIMULATED, Cohort.DEMO):
        return asked
    return Cohort.DEMO if study.is_demo else Cohort.REAL


def site_url(request: HttpRequest) -> str:
    return settings.PUBLIC_URL.geturl() if settings.PUBLIC_URL else request.build_absolute_uri("/")
