"""A study's participants, invitations and researchers."""

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from wizard_app.chat import oversight
from wizard_app.chat.guards import clean
from wizard_app.crowd import groups, privacy
from wizard_app.crowd.models import Participant
from wizard_app.studies import audit
from wizardlab.console.access import access_study, action, admin_only, cohort_of, site_url


@admin_only
def page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    cohort = cohort_of(request, study)
    people = study.participants.filter(cohort=cohort).prefetch_related("visits").order_by("-pk")
    # Posted, so that a recruiter's id reaches no proxy's log.
    if who := clean(request.POST.get("who", "")):
        people = people.filter(Q(pseudonym=who) | Q(recruiter_id=who))
    given = set(study.researchers.all())
    context = {
        "study": study,
        "cohort": cohort,
        "who": who,
        "page": Paginator(people, 100).get_page(request.GET.get("page")),
        "site_url": site_url(request),
        "researchers": [
            (user, user in given)
            for user in User.objects.filter(is_superuser=False, is_active=True).order_by("username")
        ],
    }
    return render(request, "console/study/people.html", context)


@action
def change(request: HttpRequest, study_id: int) -> str:
    study, posted = access_study(request, study_id), request.POST
    if posted.get("do") == "destroy":
        privacy.destroy_ids(study, by=request.user)
        return "The recruiter ids are destroyed."
    if posted.get("do") == "researchers":
        users = [user for user in User.objects.all() if f"user{user.pk}" in posted]
        study.researchers.set(users)
        names = ", ".join(map(str, users)) or "no researcher"
        audit.record(request.user, study, f"Gave the study to {names}")
        return f"The study is given to {names}."
    names_given = list(filter(None, map(clean, posted.get("names", "").splitlines())))
    group, invite = clean(posted.get("group", "")), posted.get("do") == "invite"
    return f"Added {len(groups.enrol(study, names_given, group, invite=invite))} people."


@action
def treat(request: HttpRequest, participant_id: int) -> str:
    person, wanted = get_object_or_404(Participant, pk=participant_id), request.POST.get("do")
    if wanted == "erase":
        privacy.erase(person, by=request.user)
        return f"The data of {person} is erased. Export again, and delete older exports."
    oversight.block(participant_id=person.pk, blocked=wanted == "block", by=request.user)
    return f"{person} is {'blocked from every study' if wanted == 'block' else 'unblocked'}."
