"""Creating, changing, opening and closing a study."""

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from inference.errors import InputError
from wizard_app.studies import corpora, topics, wizards
from wizard_app.studies.config import HUMAN, LIMITS, NOTICES, SAMPLE, StudyConfig
from wizard_app.studies.models import Study
lazy from inference.knowledge.retrievers import prepare

DEMO = StudyConfig(
    name="Built-in demo",
    wizard_search=True,
    lobby_seconds=3600,
    apprentice_seconds=900,
    wizard_seconds=900,
)


def create(config: StudyConfig, *, kind: str = Study.Kind.STUDY, is_demo: bool = False) -> Study:
    study = Study(kind=kind, is_demo=is_demo)
    _draft(study, config)
    return study


def _draft(study: Study, config: StudyConfig) -> None:
    """Give a study that has not opened its settings, and the latest of all that they name."""
    if config.name == DEMO.name and not study.is_demo:
        raise InputError(f"The name {DEMO.name!r} is the demo's. Choose another.")
    _check_excluded(config)
    study.name, study.settings = config.name, config.model_dump(mode="json")
    study.wizard = None if config.wizard == HUMAN else wizards.named(config.wizard)
    study.fallback = wizards.named(config.fallback_wizard) if config.fallback_wizard else None
    study.corpus = corpora.latest(config.corpus)
    study.revision += 1
    found = topics.resolve(config, study.corpus)
    try:
        with transaction.atomic():
            if study.pk and Study.objects.select_for_update().get(pk=study.pk).opened_at:
                raise InputError("The study has just been opened. Try again.")
            study.save()
            topics.replace(study, found)
    except IntegrityError:
        raise InputError(f"There is already a study named {config.name!r}.") from None


def _check_excluded(config: StudyConfig) -> None:
    for name in config.exclude:
        if named(name).ids_destroyed:
            raise InputError(f"The ids of {name!r} are destroyed, so nobody can be excluded by it.")


def update(study: Study, config: StudyConfig) -> list[str]:
    """Returns the names of the settings that changed."""
    old = study.config
    changed = [name for name, value in config if value != getattr(old, name)]
    if study.opened_at is None:
        _draft(study, config)
        return changed
    for name in changed:
        before, now = getattr(old, name), getattr(config, name)
        if name not in (*LIMITS, *NOTICES):
            raise InputError(f"`{name}` is fixed once a study has opened. Clone it to change that.")
        if name.endswith(("seconds", "person")) and now < before:
            raise InputError(f"`{name}` can only be raised once a study has opened.")
    if "exclude" in changed:
        _check_excluded(config)
    Study.objects.filter(pk=study.pk).update(
        settings=config.model_dump(mode="json"), revision=F("revision") + 1
    )
    study.refresh_from_db()
    return changed


def demo(corpus: str = SAMPLE) -> Study:
    """There is one for each version of a corpus that staff have tried a Wizard on."""
    config = DEMO
    if corpus != SAMPLE:
        name = f"{DEMO.name} {corpora.latest(corpus).folder[:8]}"
        config = DEMO.model_copy(update={"name": name, "corpus": corpus})
    return Study.objects.filter(is_demo=True, name=config.name).first() or create(
        config, is_demo=True
    )


def named(name: str) -> Study:
    if study := Study.objects.filter(name=name).first():
        return study
    known = ", ".join(Study.objects.filter(is_demo=False).values_list("name", flat=True)[:20])
    raise InputError(f"There is no study named {name!r}." + (f" There are: {known}." * bool(known)))


def open_study(study: Study) -> None:
    """The first opening fixes the corpus and the Wizards at their latest versions."""
    if study.is_demo:
        raise InputError("The demo is for staff, and cannot be opened to participants.")
    if study.ids_destroyed:
        raise InputError("This study's ids are destroyed, so it cannot open again. Clone it.")
    same = Study.objects.filter(pk=study.pk)
    if study.opened_at is None:
        _draft(study, study.config)
        prepare(corpora.index_of(study.corpus), study.config.retriever)
        same.filter(opened_at=None).update(opened_at=timezone.now())
    same.update(state=Study.State.OPEN)
    study.refresh_from_db()


def pause(study: Study) -> None:
    """Nobody new is let in for now. Those who are in go on to their end."""
    if not Study.objects.filter(pk=study.pk, state=Study.State.OPEN).update(
        state=Study.State.PAUSED
    ):
        raise InputError(f"{study.name!r} is not open.")
    study.refresh_from_db()


def close_study(study: Study) -> None:
    """Nobody new is let in. Those who are in can finish, and the lobby drains."""
    Study.objects.filter(pk=study.pk).update(state=Study.State.CLOSED)
    study.state = Study.State.CLOSED
