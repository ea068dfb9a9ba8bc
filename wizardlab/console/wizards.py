"""Listing and registering model Wizards."""

from pathlib import Path
from typing import Any

import tomli_w
from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_safe

from inference.errors import InputError
from inference.wizards import BUILT_IN, TRAINABLE, Spec, definitions, installed, kinds
from wizard_app.crowd import identity
from wizard_app.studies import config, corpora, wizards
from wizard_app.studies.models import WizardVersion
from wizardlab.console import playground
from wizardlab.console.access import admin_only

LABELS = {
    "huggingface": "A Hugging Face model or folder",
    "endpoint": "An OpenAI-compatible endpoint",
    definitions.TRAINED: "A trained folder",
}


class WizardForm(forms.Form):
    """The common settings as fields, and any other as TOML."""

    name = forms.CharField(
        max_length=80, help_text="What a study's <code>wizard</code> setting will say."
    )
    kind = forms.ChoiceField(
        choices=lambda: (LABELS | {k: k for k in kinds() if k not in TRAINABLE} | LABELS).items()
    )
    model = forms.CharField(
        label="Model or folder",
        required=False,
        help_text="A name on the Hugging Face Hub, a folder on the server, or an endpoint's model.",
    )
    url = forms.CharField(
        label="Endpoint address",
        required=False,
        widget=forms.TextInput({"placeholder": "http://localhost:8000/v1"}),
        help_text="Its key comes from a variable on the server that is named after the host, "
        "such as WIZARDLAB_KEY_API_EXAMPLE_COM or WIZARDLAB_KEY_LOCALHOST_8000.",
    )
    more = forms.CharField(
        label="Other settings, as TOML",
        required=False,
        widget=forms.Textarea({"rows": 6, "class": "code", "placeholder": 'picker = "model"'}),
    )

    def spec(self) -> Spec:
        given = self.cleaned_data
        place = "folder" if given["kind"] == definitions.TRAINED else "model"
        fields = {"kind": given["kind"], place: given["model"], "url": given["url"]}
        values = config.parse_toml(given["more"])
        for key, value in fields.items():
            if value and values.setdefault(key, value) != value:
                raise InputError(f"`{key}` has one value in its field, and another in the TOML.")
        return definitions.define(values, Path.cwd(), trusted=False)


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    rows = [
        {"wizard": version, "built_in": version.name in BUILT_IN}
        | {"runs": settings.SCALED or installed(version.spec)}
        for version in wizards.latest()
    ]
    response = render(
        request, "console/wizards/list.html", {"rows": rows, "corpora": corpora.names()}
    )
    identity.remember(request, response)
    return response


@admin_only
def register(request: HttpRequest) -> HttpResponse:
    """With `?like=NAME`, the form starts from that Wizard, and may replace it."""
    like = request.GET.get("like")
    form = WizardForm(request.POST or None, initial=_fields_of(like) if like else None)
    if form.is_valid():
        name = form.cleaned_data["name"]
        try:
            if name != like and name in wizards.names():
                raise InputError(f"There is already a Wizard named {name!r}.")
            version = wizards.add(name, form.spec())
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Registered {name}, revision {version.revision}.")
            return redirect("wizards")
    context = {"form": form, "heading": "Register a Wizard", "action": "Register"}
    return render(request, "console/form.html", context)


def _fields_of(name: str) -> dict[str, Any]:
    version: WizardVersion | None = next((v for v in wizards.latest() if v.name == name), None)
    if version is None:
        raise Http404
    more = dict(version.settings)
    fields = {key: more.pop(key) for key in ("model", "url") if isinstance(more.get(key), str)}
    name, kind = "" if name in BUILT_IN else name, version.kind
    if kind in TRAINABLE:
        kind, fields["model"] = definitions.TRAINED, more.pop("folder")
    return {"name": name, "kind": kind, **fields, "more": tomli_w.dumps(more)}


urlpatterns = [
    path("wizards/", index, name="wizards"),
    path("wizards/new/", register, name="new-wizard"),
    path("wizards/playground/", playground.start, name="playground-start"),
    path("wizards/playground/<uuid:visit_id>/", playground.page, name="playground"),
    path("wizards/playground/<uuid:visit_id>/picks/", playground.picks, name="playground-picks"),
    path(
        "wizards/playground/<uuid:visit_id>/template/",
        playground.choose_template,
        name="playground-template",
    ),
]
