"""Exporting from the console, as a background job."""

import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from inference.formats import FORMATS
from wizard_app.jobs import running
from wizard_app.jobs.models import Job
from wizardlab.console.access import access_study, cohort_of, user_of
from wizardlab.console.data.forms import ExportForm
from wizardlab.exchange import exporting

RECENT = 5


def export(request: HttpRequest, study_id: int) -> HttpResponse:
    study, user = access_study(request, study_id), user_of(request)
    # The list of dialogues links here with its filters.
    initial = request.GET.dict() | {cohort_of(request, study): True}
    form = ExportForm(request.POST or None, initial=initial)
    if form.is_valid():
        order = form.order()
        arguments = order.model_dump(mode="json")
        job = running.submit(
            write, f"Export {order.format}", user, study=study, arguments=arguments
        )
        return redirect("job", job.pk)
    jobs = study.jobs.filter(function__startswith=__name__, by=user.username)[:RECENT]
    return render(request, "console/data/export.html", {"study": study, "form": form, "jobs": jobs})


def write(job: Job, progress: Callable[[str], None]) -> list[str]:
    assert job.study
    order = exporting.Order.model_validate(job.arguments)
    shutil.rmtree(job.outputs, ignore_errors=True)  # From a try that was cut off.
    name = slugify(job.study.name, allow_unicode=True)[:50] or "dialogues"
    name += f"-{order.format}" * (order.format != "jsonl")
    folder = FORMATS[order.format].folder
    out = job.outputs / (name if folder else f"{name}.jsonl")
    notes = exporting.export(
        job.study,
        order,
        out,
        by=job.by,
        progress=lambda done, total: progress(f"Exported {done:,} of {total:,} dialogues"),
    )
    if folder:
        _zip(out, progress)
    return notes


def _zip(folder: Path, progress: Callable[[str], None]) -> None:
    name = folder.with_name(f"{folder.name}.zip")
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in sorted(folder.iterdir()):
            progress(f"Compressing {file.name}")
            archive.write(file, file.name)
    shutil.rmtree(folder)
