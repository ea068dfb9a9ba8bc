"""The ledger, paying, and the study's listing on Prolific."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from inference.errors import InputError
from wizard_app.crowd import ledger, listing, payouts, prolific, recruiters
from wizard_app.crowd.models import Cohort, Payment
from wizard_app.database import stepping_aside
from wizard_app.studies import audit
from wizardlab.console.access import access_study, action, admin_only, cohort_of, site_url

State = Payment.State


class Agreement(forms.Form):
    up_to = forms.IntegerField(min_value=0, max_value=2**62)
    agreed = forms.DecimalField()


@admin_only
@require_safe
def page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    cohort = cohort_of(request, study)
    payments = Payment.objects.filter(visit__study=study, visit__cohort=cohort)
    rows = payments.select_related("visit__participant").order_by("-pk")
    owed = {route: payouts.due(study, by_api=route == "api") for route in ("api", "hand")}
    files = payouts.of(study).filter(reference__startswith="file-").order_by("-reference")
    context = {
        "study": study,
        "cohort": cohort,
        "spent": ledger.spent(study, cohort),
        "paid": payouts.total(payments.filter(state=State.PAID)),
        "summary": ledger.summary(study, cohort).items(),
        "owed": [
            {"route": route, "count": len(due), "total": payouts.total(due)}
            | due.aggregate(up_to=Max("pk"))
            for route, due in owed.items()
            if due and cohort == Cohort.REAL
        ],
        "unknown": rows.filter(state=State.UNKNOWN),
        "page": Paginator(rows, 100).get_page(request.GET.get("page")),
        "files": files.values_list("reference", flat=True).distinct(),
        "has_token": bool(prolific.token()),
        "codes": (recruiters.full_code(study), recruiters.code(study, "partial")),
    }
    for payment in (*context["page"], *context["unknown"]):  # type: ignore[misc]
        payment.code = recruiters.code(study, payment.visit_id)
    return render(request, "console/study/money.html", context)


@action
def pay(request: HttpRequest, study_id: int) -> HttpResponse | str:
    study, form = access_study(request, study_id), Agreement(request.POST)
    if not form.is_valid():
        raise InputError("Please reload the page, and check the total again.")
    if request.POST.get("route") == "api":
        return redirect("job", payouts.confirm(study, by=request.user, **form.cleaned_data).pk)
    payouts.hand_over(study, by=request.user, **form.cleaned_data)
    return "They are marked as paid. Their bonus file is below."


@admin_only
@require_safe
def bonus_file(request: HttpRequest, study_id: int, batch: str) -> HttpResponse:
    study = access_study(request, study_id)
    if not batch.startswith("file-") or not payouts.of(study).filter(reference=batch).exists():
        raise Http404
    audit.record(request.user, study, f"Downloaded the bonus file {batch}")
    headers = {"Content-Disposition": content_disposition_header(True, f"{batch}.csv")}
    return HttpResponse(payouts.bonus_file(study, batch), content_type="text/csv", headers=headers)


@action
def decide(request: HttpRequest, payment_id: int) -> None:
    payment = get_object_or_404(Payment, pk=payment_id, visit__cohort=Cohort.REAL)
    if (state := request.POST.get("state")) not in State.values:
        raise Http404
    payouts.decide(payment, State(state), was=request.POST.get("was", ""), by=request.user)


@action
def on_prolific(request: HttpRequest, study_id: int) -> HttpResponse | str:
    study, wanted, by = access_study(request, study_id), request.POST.get("do"), request.user
    if wanted == "reconcile":
        return redirect("job", payouts.reconcile_soon(study, by).pk)
    try:
        places = forms.IntegerField(min_value=1, required=wanted in ("create", "places")).clean(
            request.POST.get("places")
        )
    except forms.ValidationError:
        raise InputError("Give the number of places.") from None
    with stepping_aside():
        if wanted == "create":
            listing.create(study, places=places or 0, site_url=site_url(request), by=by)
            return "The draft is on Prolific. Nothing is paid until you publish it."
        if wanted == "places":
            listing.set_places(study, places=places or 0, by=by)
            return f"It now has {places} places."
        if wanted == "publish":
            listing.publish(study, by=by)
            return "It is published."
        listing.pause(study, by=by)
        return "It is paused on Prolific."
