"""Each member of staff makes their own API tokens. An admin can revoke anyone's."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from wizardlab.api import tokens
from wizardlab.api.models import Token
from wizardlab.console.access import site_url, user_of


class TokenForm(forms.Form):
    name = forms.CharField(max_length=80, required=False)
    revoke = forms.IntegerField(required=False)


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    user, form, secret = user_of(request), TokenForm(request.POST or None), None
    visible = Token.objects.all() if user.is_superuser else Token.objects.filter(user=user)
    if form.is_valid():
        if form.cleaned_data["revoke"] is not None:
            if token := visible.filter(pk=form.cleaned_data["revoke"]).first():
                tokens.revoke(token, by=user)
                messages.success(request, f"Revoked {token.name}.")
            return redirect("tokens")
        # Shown in this answer only, since a redirect would have to store it.
        secret = tokens.issue(user, form.cleaned_data["name"] or "unnamed")
    context = {
        "tokens": visible.select_related("user"),
        "form": form,
        "secret": secret,
        "site": site_url(request),
    }
    return render(request, "console/data/tokens.html", context)
