"""The consent form, and the version of it that each participant agreed to."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from django.utils.translation import gettext as _

from wizard_app.crowd.models import Consent
from wizard_app.refusals import Refused
from wizard_app.studies.models import Study


@dataclass(frozen=True)
class Form:
    text: str
    items: list[str]  # All must be ticked.
    optional_release: str
    contact: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:16]


def form_of(study: Study) -> Form:
    """In the active language."""
    config = study.config
    release = _("What I write here may be published, under a pseudonym.")
    items = config.consent_items or [_("I am 18 or older."), _("I have read this, and agree.")]
    return Form(
        text=config.consent or _template(study),
        items=[*items, *[release] * (config.release == "required")],
        optional_release=release if config.release == "optional" else "",
        contact=config.contact,
    )


def _template(study: Study) -> str:
    task = _(
        "This is a research study. You will chat about a topic with a partner, who may be "
        "another participant or a computer model."
    )
    if study.kind == Study.Kind.JUDGING:
        task = _("This is a research study. You will read conversations and rate them.")
    data = _(
        "We store your messages, answers and ratings under a pseudonym, with how long you took "
        "and how much text you pasted. The researchers can read them. A model's provider may "
        "receive your messages. Please share nothing that identifies you."
    )
    rights = _(
        "Taking part is voluntary. You can leave at any time, and ask us to erase your data."
    )
    return f"{task}\n\n{data}\n\n{rights}"


def agree(study: Study, posted: Mapping[str, object]) -> tuple[Consent, bool]:
    """The version that was agreed to, and whether their work may be published."""
    form = form_of(study)
    if posted.get("version") != form.digest:
        raise Refused("consent", _("This form has changed. Please read it again."))
    if not all(f"item{place}" in posted for place in range(len(form.items))):
        raise Refused("consent", _("To take part, please tick each box."))
    version = Consent.objects.get_or_create(digest=form.digest, defaults={"form": asdict(form)})[0]
    release = study.config.release
    return version, release == "required" or (release == "optional" and "release" in posted)
