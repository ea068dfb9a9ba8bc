"""A background job's progress, and what it has made."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import IO
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from wizard_app.jobs.models import Job
from wizardlab.console.access import studies_of, user_of


def _access(request: HttpRequest, job_id: UUID) -> tuple[Job, dict[str, Path]]:
    user, jobs = user_of(request), Job.objects.all()
    if not user.is_superuser:
        jobs = jobs.filter(by=user.username, study__in=studies_of(user))
    job = get_object_or_404(jobs, pk=job_id)
    made = sorted(job.outputs.glob("*")) if job.state == Job.State.DONE else []
    return job, {path.name: path for path in made if path.is_file()}


@require_safe
def page(request: HttpRequest, job_id: UUID) -> HttpResponse:
    job, files = _access(request, job_id)
    sizes = [(name, path.stat().st_size) for name, path in files.items()]
    return render(request, "console/job.html", {"job": job, "files": sizes})


@require_safe
def download(request: HttpRequest, job_id: UUID, name: str) -> StreamingHttpResponse:
    """Django's FileResponse would first read the whole file into memory, under ASGI."""
    if not (path := _access(request, job_id)[1].get(name)):
        raise Http404
    headers = {
        "Content-Disposition": content_disposition_header(True, path.name) or "",
        "Content-Length": str(path.stat().st_size),
    }
    chunks = _chunks(path.open("rb"))
    return StreamingHttpResponse(chunks, content_type="application/octet-stream", headers=headers)


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        while chunk := await asyncio.to_thread(file.read, 1 << 18):
            yield chunk
