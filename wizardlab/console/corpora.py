"""Uploading corpora, and trying what panel a conversation would bring."""

import time
from collections.abc import Callable
from typing import Any

from django import forms
from django.core.files.storage import FileSystemStorage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from inference.errors import InputError
from inference.knowledge.panel import build_panel
from inference.knowledge.retrievers import RETRIEVERS
from wizard_app.database import stepping_aside
from wizard_app.jobs import running
from wizard_app.jobs.models import Job
from wizard_app.studies import audit, corpora
from wizard_app.studies.config import SAMPLE
from wizard_app.studies.models import CorpusVersion
from wizardlab.console.access import action

OPENINGS = {"openings": True, "whole": False}


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    context = {
        "versions": CorpusVersion.objects.order_by("name", "-number"),
        "jobs": Job.objects.filter(function__startswith=__name__)[:5],
    }
    return render(request, "console/corpora.html", context)


@action
def upload(request: HttpRequest) -> HttpResponse:
    name, files = corpora.check_name(request.POST.get("name", "")), request.FILES.getlist("files")
    if not files:
        raise InputError("Choose one or more files.")
    arguments = {"name": name, "openings": OPENINGS.get(request.POST.get("keep", ""))}
    folder = Job()
    with stepping_aside():
        for file in files:
            FileSystemStorage(folder.inputs).save(file.name, file)
    job = running.submit(build, f"Build {name}", request.user, id=folder.pk, arguments=arguments)
    audit.record(request.user, None, f"Uploaded {len(files)} files for the corpus {name}")
    return redirect("job", job.pk)


def build(job: Job, progress: Callable[[str], None]) -> list[str]:
    version, notes = corpora.add(
        paths=[job.inputs],
        progress=progress,
        **job.arguments,
    )
    return [corpora.describe(version), *(n.replace(f"{job.inputs}/", "") for n in notes)]


class PanelForm(forms.Form):
    corpus = forms.ChoiceField(choices=lambda: [(n, n) for n in corpora.names()], initial=SAMPLE)
    retriever = forms.ChoiceField(choices=[(name, name) for name in RETRIEVERS])
    topic = forms.CharField(max_length=300, help_text="An article's title.")
    turns = forms.CharField(
        label="Conversation",
        required=False,
        max_length=20_000,
        widget=forms.Textarea({"rows": 7}),
        help_text="One message a line. The last is the Apprentice's.",
    )


def try_panel(request: HttpRequest) -> HttpResponse:
    form = PanelForm(request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        asked = form.cleaned_data
        index = corpora.index_of(corpora.latest(asked["corpus"]))
        if article := index.article(asked["topic"]):
            turns = [line for line in asked["turns"].splitlines() if line.strip()]
            began = time.perf_counter()
            with stepping_aside():  # The first use of a retriever may build its index.
                context["panel"] = build_panel(
                    index, article.title, turns, retriever=asked["retriever"]
                )
            context["milliseconds"] = (time.perf_counter() - began) * 1000
        else:
            near = ", ".join(index.near_titles(asked["topic"], 5)) or "none"
            form.add_error("topic", f"No article has this title. Near matches: {near}")
    return render(request, "console/try_panel.html", context)
