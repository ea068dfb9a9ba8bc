"""One page for an ethics board: every text shown, every field stored, every outside service."""

import re
from typing import Any
from urllib.parse import urlsplit

import lxml.html
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import translation
from django.views.decorators.http import require_safe

from evaluation.models import Assignment, Rating
from inference.wizards import KINDS
from wizard_app.chat import script
from wizard_app.chat.models import Dialogue, Event, Flag, Retrieval, Seat, Turn
from wizard_app.crowd import questions, recruiters
from wizard_app.crowd.models import Cohort, Consent, Outcome, Participant, Payment, Step, Visit
from wizard_app.crowd.views import consent_context
from wizard_app.evaluating import evaluation
from wizard_app.studies.models import Study, WizardVersion
from wizardlab import phrases
from wizardlab.console.access import access_study

STORED = {
    Participant: "A pseudonym, and the recruiter's id or invitation name until ids are destroyed.",
    Visit: "Each arrival: a hash of a random cookie, consent, answers, progress, times and pay.",
    Payment: "What is owed, and whether it was paid.",
    Dialogue: "The topic, the times, how it ended, and messages from the researchers.",
    Seat: "Who had which role, and an admin's verdict on the work.",
    Turn: "Each message as typed, its pick, time taken and the number of characters pasted.",
    Retrieval: "The passages shown, and the message or search that found them.",
    Event: "The order of what happened, with any draft that drew a warning.",
    Flag: "Quality flags with their evidence, and reports of abuse.",
    Assignment: "What each rater was given.",
    Rating: "Scores.",
}
_BLOCKS = "//h1|//h2|//p|//li|//label|//legend|//summary|//tr|//dt|//button|//*[@class='ends']"


def _lines(template: str, context: dict[str, Any]) -> list[str]:
    """The page's words, hidden states included, taken from the very template that is shown."""
    root: Any = lxml.html.fromstring(render_to_string(f"visit/{template}.html", context))
    blocks = root.xpath(_BLOCKS)
    outer = [one for one in blocks if not any(above in blocks for above in one.iterancestors())]
    texts = (re.sub(r"\s+", " ", " ".join(one.itertext())).strip() for one in outer)
    return list(dict.fromkeys(text for text in texts if len(text) > 2))


def _texts(study: Study) -> dict[str, list[str]]:
    person = Participant(pseudonym="p-…", source=recruiters.source_of(study))
    visit = Visit(study=study, participant=person, cohort=Cohort.DEMO, outcome=Outcome.COMPLETED)
    visit.amount = study.config.reward
    context = consent_context(study) | {"visit": visit, "earned": visit.amount, "csrf_token": "-"}
    context |= {"measures": evaluation(study).measures(study)}
    texts = {name: _lines(name.lower(), context) for name in ("Consent", "Instructions")}
    for step in (Step.SCREENING, Step.OPENING, Step.CLOSING):
        visit.step = step
        if fields := questions.fields(visit, {}):
            texts[str(step.label)] = _lines("questions", context | {"fields": fields})
    visit.step = Step.CHECK
    texts["Lobby, dialogue and rating"] = _lines("live", context)
    texts["The scripted partner"] = [str(line) for line in (*script.QUESTIONS, script.ANSWER)]
    texts["Debrief"] = _lines("done", context | {"exit": recruiters.Exit("…", None, True)})
    shown = " ".join(line for lines in texts.values() for line in lines)
    others = (translation.gettext(phrase) for phrase in phrases.all_of_them())
    texts["Other messages, shown only in some cases"] = [one for one in others if one not in shown]
    return texts


def _models(study: Study) -> list[tuple[WizardVersion, str]]:
    """Each model that may be seated, and the host that it sends the chat to."""
    models = WizardVersion.objects.filter(pk__in=(study.wizard_id or 0, study.fallback_id or 0))
    models |= WizardVersion.objects.filter(pk__in=study.systems.values("wizard"))
    found = []
    for model in models:
        urls = [v for v in model.settings.values() if isinstance(v, str) and "://" in v]
        own_code = model.kind not in KINDS
        host = urlsplit(urls[0]).hostname if urls else "whatever its own code calls" * own_code
        found.append((model, host or ""))
    return found


@require_safe
def page(request: HttpRequest, study_id: int) -> HttpResponse:
    study = access_study(request, study_id)
    with translation.override(study.config.language):
        texts = _texts(study)
    context = {
        "study": study,
        "texts": texts.items(),
        "versions": Consent.objects.filter(pk__in=study.visits.values("consent")),
        "stored": [
            (table.__name__, what, [field.name for field in table._meta.fields])
            for table, what in STORED.items()
        ],
        "models": _models(study),
    }
    return render(request, "console/study/ethics.html", context)
