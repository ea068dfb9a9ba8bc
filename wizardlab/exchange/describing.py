"""What a data card says of how a study's dialogues were collected."""

from collections.abc import Iterator

from django.utils import timezone

from inference.formats.export import About
from wizard_app.studies.config import HUMAN, SAMPLE
from wizard_app.studies.models import Study

SAMPLE_CORPUS = "The passages are from wizardlab's sample corpus, which is model-written (MIT)."
OTHER_CORPUS = (
    "The passages keep the licence of the corpus's sources. Wikipedia's text, for one, is by its "
    "contributors, under CC BY-SA."
)
IMPORTED = "Imported dialogues keep the licence and credit of the files that they came from."


def about(study: Study, licence: str, attribution: str, hold_out: float) -> About:
    imported = study.dialogues.exclude(import_hash=None).exists()
    collected = not imported or study.dialogues.filter(import_hash=None).exists()
    protocol = [
        *(_protocol(study) if collected else ()),
        *["Some or all of the dialogues were collected elsewhere and imported."] * imported,
        *[f"Each topic had a chance of {hold_out:.0%} to be held out as unseen."] * bool(hold_out),
        f"Exported on {timezone.now():%Y-%m-%d}, while the study was {study.state}.",
    ]
    credits = [
        attribution,
        *[SAMPLE_CORPUS if study.corpus.name == SAMPLE else OTHER_CORPUS] * collected,
        *[IMPORTED] * imported,
    ]
    config = study.config
    language = config.language if collected else ""
    title = config.title or study.name
    return About(title, language, tuple(protocol), licence, tuple(filter(None, credits)))


def _protocol(study: Study) -> Iterator[str]:
    config, corpus = study.config, study.corpus
    yield (
        "An Apprentice talked with a Wizard, who alone saw a panel of retrieved passages and "
        "picked one sentence, or none, for each reply. The Apprentice then rated the Wizard."
    )
    if study.kind == Study.Kind.ROUND:
        yield f"This was a round of the systems {', '.join(map(str, study.systems.all()))}."
    elif config.wizard == HUMAN:
        yield "The Wizard was a participant."
    else:
        yield f"The Wizard was the model {config.wizard}."
    if config.fallback_wizard:
        yield f"The model {config.fallback_wizard} could stand in for a missing Wizard."
    yield (
        f"The corpus was {corpus}: {corpus.passages:,} passages from {corpus.documents:,} "
        f"documents, searched by the retriever {config.retriever}."
        + " The Wizard could also search it."
        * config.wizard_search
    )
    yield (
        f"A dialogue was complete after {config.min_turns} turns each, and a message had at most "
        f"{config.max_characters} characters."
    )
    yield (
        f"The reward was {config.reward} {config.currency}." if config.reward else "It was unpaid."
    )
    yield "Participants are named by pseudonym. `may_release` is their consent to publication."
