"""The API's operations. They choose, mask and log with the same code as an export."""

import itertools
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import NinjaAPI, Query
from ninja.errors import HttpError
from ninja.security import HttpBearer

from inference.formats import jsonl
from inference.formats.records import encode
from wizard_app.studies.models import Study
from wizardlab.api import tokens
from wizardlab.api.schemas import (
    DialoguePage,
    Filters,
    Paging,
    ParticipantPage,
    StudyDetail,
    StudyOut,
)
from wizardlab.console.access import studies_of, user_of
from wizardlab.exchange import exporting, masking
from wizardlab.exchange.staging import name_hash


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := tokens.user_with(token):
            request.user = user
        return user


api = NinjaAPI(
    title="wizardlab",
    version="1",
    description="Read-only. Make a token on the console's page API tokens.",
    urls_namespace="api",
    auth=Bearer(),
    docs_url=None,  # That page would load its scripts from another host.
)


def _study(request: HttpRequest, study_id: int) -> Study:
    return get_object_or_404(studies_of(user_of(request)), pk=study_id)


def _summary(study: Study) -> dict[str, Any]:
    fields = {name: getattr(study, name) for name in StudyOut.model_fields}
    return fields | {"corpus": str(study.corpus)}


def _log(request: HttpRequest, study: Study, what: str, filters: Filters, after: str = "") -> None:
    """Once for a whole listing, and for each of its pages that is not masked."""
    if filters.unmasked or not after:
        said = f"Read {what} by the API"
        exporting.log(request.user, study, said, filters, unmasked=filters.unmasked)


def _json(body: bytes) -> HttpResponse:
    return HttpResponse(body, "application/json", headers={"Cache-Control": "no-store"})


def _page(items: list[bytes], last: object, salt: str) -> HttpResponse:
    after = None if last is None else signing.Signer(salt=salt).sign_object(last)
    return _json(b'{"items":[%s],"next":%s}' % (b",".join(items), encode(after)))


def _place(after: str, salt: str) -> Any:
    try:
        return signing.Signer(salt=salt).unsign_object(after)
    except signing.BadSignature:
        raise HttpError(400, "`after` must be the `next` of an earlier page.") from None


@api.get("studies", response=list[StudyOut], url_name="studies")
def list_studies(request: HttpRequest) -> list[dict[str, Any]]:
    """The studies that the token's user may read."""
    studies = studies_of(user_of(request)).select_related("corpus").defer("settings")
    return [_summary(study) for study in studies.order_by("pk")]


@api.get("studies/{int:study_id}", response=StudyDetail, url_name="study")
def get_study(request: HttpRequest, study_id: int, filters: Query[Filters]) -> dict[str, Any]:
    """A study, with the number of dialogues that the filters choose."""
    study = _study(request, study_id)
    counts = {"dialogues": filters.of(study).count(), "left_out": filters.left_out(study)}
    return _summary(study) | counts


@api.get("studies/{int:study_id}/dialogues", response=DialoguePage, url_name="dialogues")
def list_dialogues(
    request: HttpRequest, study_id: int, filters: Query[Filters], paging: Query[Paging]
) -> HttpResponse:
    """In the order that they began. New dialogues never shift the pages."""
    study = _study(request, study_id)
    chosen = filters.of(study).order_by("started_at", "pk")
    if paging.after:
        began, pk = _place(paging.after, "dialogues")
        began = datetime.fromisoformat(began)
        chosen = chosen.filter(Q(started_at__gt=began) | Q(pk__gt=pk), started_at__gte=began)
    rows = list(chosen.values_list("started_at", "pk")[: paging.limit + 1])
    rows, more = rows[: paging.limit], len(rows) > paging.limit
    _log(request, study, "dialogues", filters, paging.after)
    found = exporting.shared([pk for _, pk in rows], filters, unmasked=filters.unmasked)
    last = (rows[-1][0].isoformat(), str(rows[-1][1])) if more else None
    return _page(list(map(jsonl.line, found)), last, "dialogues")


@api.get("studies/{int:study_id}/dialogues/{path:name}", response=jsonl.Line, url_name="dialogue")
def get_dialogue(
    request: HttpRequest, study_id: int, name: str, filters: Query[Filters]
) -> HttpResponse:
    """The dialogue with this `id`, if the filters choose it."""
    study = _study(request, study_id)
    named = Q(import_hash__range=[name_hash(name) + digit * 32 for digit in "0f"])
    with suppress(ValueError):  # Only an imported dialogue has an id of another shape.
        named |= Q(pk=UUID(name), import_hash=None)
    ids = list(filters.of(study).filter(named).values_list("pk", flat=True)[:1])
    if not (found := exporting.shared(ids, filters, unmasked=filters.unmasked)):
        raise Http404
    _log(request, study, "a dialogue", filters)
    return _json(jsonl.line(found[0]))


@api.get("studies/{int:study_id}/participants", response=ParticipantPage, url_name="participants")
def list_participants(
    request: HttpRequest, study_id: int, filters: Query[Filters], paging: Query[Paging]
) -> HttpResponse:
    """A row for each visit, with its answers, whether or not it came to a dialogue."""
    study = _study(request, study_id)
    start = _place(paging.after, "participants") if paging.after else 0
    end = start + paging.limit
    rows = list(itertools.islice(filters.participants(study, start), paging.limit + 1))
    _log(request, study, "participants", filters, paging.after)
    shown = rows[: paging.limit] if filters.unmasked else masking.participants(rows[: paging.limit])
    return _page(
        list(map(encode, shown)), end if len(rows) > paging.limit else None, "participants"
    )
