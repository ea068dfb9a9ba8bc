from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from wizardlab.console import accounts
from wizardlab.console.models import SignInAttempt

TRIES, TRIES_WITHIN = 5, timedelta(minutes=15)
ALL_TRIES_A_MINUTE = 30  # Checking a password is slow on purpose, and the chats share the cores.


class ThrottledForm(AuthenticationForm):
    """Counted by name, since behind a proxy or on a campus an address means little."""

    def clean(self) -> dict[str, Any]:
        now, attempts = timezone.now(), SignInAttempt.objects.all()
        name = salted_hmac("sign-in", self.cleaned_data.get("username", "")).hexdigest()
        attempts.filter(at__lt=now - TRIES_WITHIN).delete()
        lately = attempts.filter(at__gt=now - timedelta(minutes=1)).count()
        if attempts.filter(name=name).count() >= TRIES or lately >= ALL_TRIES_A_MINUTE:
            raise ValidationError("Too many tries. Wait 15 minutes, or use `wizardlab staff link`.")
        attempts.create(name=name)
        cleaned = super().clean()
        if self.user_cache:
            attempts.filter(name=name).delete()
        return cleaned


by_password = LoginView.as_view(template_name="console/sign_in.html", form_class=ThrottledForm)


@login_not_required
@never_cache
@require_GET
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := accounts.use_link(token):
        login(request, user)
    elif not request.user.is_authenticated:
        return render(request, "console/link_used.html", status=403)
    return redirect("home")


def password(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    form = SetPasswordForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("home")
    context = {"form": form, "heading": "Set your password", "action": "Set password"}
    return render(request, "console/form.html", context)
