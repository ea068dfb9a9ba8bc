"""How people come from a recruiter, and how they go back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from wizard_app.crowd import prolific
from wizard_app.crowd.arrivals import Entry, Source
from wizard_app.crowd.models import Cohort, Outcome, Visit
from wizard_app.database import stepping_aside
from wizard_app.refusals import Refused
from wizard_app.studies.models import Study

# It starts with a letter or digit, so that it is no formula in a bonus file, nor a placeholder.
VALID_ID = re.compile(r"\w[\w.@+-]{0,199}")
PROLIFIC_QUERY = "?" + "&".join(
    f"{name}={{{{%{name}%}}}}" for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
)
PROLIFIC_EXIT = "https://app.prolific.com/submissions/complete?cc={code}"
NOT_THEIR_FAULT = (Outcome.COMPLETED, Outcome.PARTNER_LEFT, Outcome.OUR_FAULT, Outcome.UNMATCHED)


def link(study: Study, site_url: str) -> str:
    query = PROLIFIC_QUERY if study.config.recruiter == "prolific" else ""
    return f"{site_url}s/{study.code}/{query}"


def source_of(study: Study) -> Source:
    if study.config.recruiter == "prolific":
        return Source.PROLIFIC
    return Source.LINK if study.config.id_parameter else Source.BROWSER


def entry_of(study: Study, query: Mapping[str, object], browser: str) -> Entry:
    def given(name: str) -> str:
        if not VALID_ID.fullmatch(value := str(query.get(name, "")).strip()):
            reason = _("Your link lacks your id. Please open the study from where you found it.")
            raise Refused("no_id", reason)
        return value

    source = source_of(study)
    if source == Source.PROLIFIC:
        return Entry(Cohort.REAL, source, given("PROLIFIC_PID"), browser, given("SESSION_ID"))
    parameter = study.config.id_parameter
    return Entry(Cohort.REAL, source, given(parameter) if parameter else browser, browser)


def verify(study: Study, entry: Entry) -> None:
    """Ask Prolific whose submission it is. If it does not answer, nobody is turned away for it."""
    if entry.source != Source.PROLIFIC or not (study.recruiter_study and prolific.token()):
        return
    try:
        with stepping_aside():
            found = prolific.Client(tries=1, seconds=4).submission(entry.submission)
    except prolific.Rejected as error:
        if error.status not in (400, 404):
            return
        found = {}
    except prolific.ProlificError:
        return
    ours = study.recruiter_study in (found.get("study_id"), found.get("parent_study_id"))
    if not ours or found.get("participant") != entry.recruiter_id:
        raise Refused("unknown_id", _("Prolific does not know this link. Please start from there."))
    if found.get("status") not in ("ACTIVE", "RESERVED"):
        raise Refused("submitted", _("Your Prolific submission for this study has ended."))


def code(study: Study, purpose: object) -> str:
    """It cannot be worked out from the study's link."""
    return salted_hmac("completion", str(purpose), study.code_secret).hexdigest()[:8].upper()


def full_code(study: Study) -> str:
    return study.config.completion_code or code(study, "full")


@dataclass(frozen=True)
class Exit:
    code: str
    url: str | None
    in_full: bool  # Otherwise the recruiter's reward is not due, and any pay is a bonus.


def exit_of(visit: Visit) -> Exit:
    study, config, person = visit.study, visit.study.config, visit.participant
    in_full = visit.amount >= config.reward if config.reward else visit.outcome in NOT_THEIR_FAULT
    if person.source == Source.PROLIFIC:
        shown = full_code(study) if in_full else code(study, "partial")
        return Exit(shown, PROLIFIC_EXIT.format(code=shown), in_full)
    real = visit.cohort == Cohort.REAL
    shown = (real and in_full and config.completion_code) or code(study, visit.pk)
    if not (real and in_full and config.return_url):
        return Exit(shown, None, in_full)
    known = person.recruiter_id if person.source == Source.LINK else ""
    url = config.return_url.replace("{code}", quote(shown, safe=""))
    return Exit(shown, url.replace("{id}", quote(known or "", safe="")), in_full)
