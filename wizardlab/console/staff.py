"""Staff accounts, and the log of what they did."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inference.errors import InputError
from wizard_app.studies import audit
from wizard_app.studies.models import Action
from wizardlab.console import accounts
from wizardlab.console.access import action, admin_only, site_url


@admin_only
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    actions = Action.objects.select_related("study").defer("study__settings")
    context = {
        "users": User.objects.order_by("username"),
        "page": Paginator(actions, 100).get_page(request.GET.get("page")),
    }
    return render(request, "console/staff.html", context)


@action
def change(request: HttpRequest) -> str:
    name, wanted = request.POST.get("name", ""), request.POST.get("do")
    if wanted == "add":
        user = accounts.add(name, admin=request.POST.get("role") == "admin", by=request.user)
    else:
        user = accounts.named(name)
    if wanted == "remove" and user == request.user:
        raise InputError("You cannot remove yourself.")
    user.is_active = wanted != "remove"
    user.save(update_fields=["is_active"])
    if not user.is_active:
        audit.record(request.user, None, f"Removed {user} from the staff")
        return f"{user} can no longer sign in."
    audit.record(request.user, None, f"Made a sign-in link for {user}")
    link = accounts.new_link(user, site_url(request))
    return f"This link signs {user} in. It works once, within a day:\n{link}"
