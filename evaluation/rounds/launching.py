"""Checking that every model answers, and fixing each at its latest revision."""

from collections.abc import Callable

from inference.errors import InputError
from wizard_app.chat import probing
from wizard_app.studies import wizards
from wizard_app.studies.models import Study


def freeze(study: Study, progress: Callable[[str], None]) -> None:
    for system in study.systems.exclude(wizard=None):
        assert system.wizard
        system.wizard = wizards.named(system.wizard.name)
        progress(f"Checking that {system.name} answers")
        if error := probing.check(system.wizard):
            raise InputError(f"The system {system.name!r} does not answer: {error}")
        system.save()
