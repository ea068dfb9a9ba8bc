"""Registered Wizards, and whether a worker has one loaded."""

import hashlib
import os
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from inference.errors import InputError
from inference.wizards import BUILT_IN, Spec, definitions, require_installed
from wizard_app.database import after
from wizard_app.queues import enqueue
from wizard_app.studies.config import HUMAN
from wizard_app.studies.models import WizardVersion

State = WizardVersion.State

# How long a worker's word holds. A failure is tried again when it runs out.
TRUSTED_SECONDS = {State.LOADING: 15, State.READY: 60, State.FAILED: 30}


def register(name: str, spec: Spec) -> WizardVersion:
    """The latest version of `name`, which is a new one if the spec has changed."""
    last = WizardVersion.objects.filter(name=name).order_by("revision").last()
    if last and last.spec == spec:
        return last
    return WizardVersion.objects.get_or_create(
        name=name,
        revision=last.revision + 1 if last else 1,
        defaults={"kind": spec.kind, "settings": spec.settings},
    )[0]


def add(name: Any, spec: Spec) -> WizardVersion:
    """Register under a name that a user chose."""
    if not isinstance(name, str) or not 0 < len(name := name.strip()) <= 80:
        raise InputError("A Wizard needs a `name` of 1 to 80 characters.")
    if not name.isprintable():
        raise InputError("A Wizard's name cannot hold control characters.")
    if name in (*BUILT_IN, HUMAN):
        raise InputError(f"The name {name!r} is built in. Choose another.")
    return register(name, _runnable(spec))


def named(name: str) -> WizardVersion:
    """A built-in Wizard, a registered one, or a trained folder."""
    if name in BUILT_IN:
        return register(name, _runnable(BUILT_IN[name]))
    if version := WizardVersion.objects.filter(name=name).order_by("revision").last():
        return version
    if name and os.path.isdir(name):  # noqa: PTH112 (Path's raises on a name that is too long)
        folder = Path(name).resolve()
        # Many folders are called "best".
        label = f"{folder.name[:70]}-{hashlib.sha256(bytes(folder)).hexdigest()[:6]}"
        return register(label, _runnable(definitions.in_folder(folder)))
    raise InputError(f"There is no Wizard named {name!r}. There are: {', '.join(names())}.")


def _runnable(spec: Spec) -> Spec:
    if not settings.SCALED:  # Otherwise it runs on a worker, which has its own packages.
        require_installed(spec)
    return spec


def latest() -> list[WizardVersion]:
    """Each Wizard's latest version, by name. A built-in one that was never used is not saved."""
    found = {version.name: version for version in WizardVersion.objects.order_by("revision")}
    for name, spec in BUILT_IN.items():
        if name not in found or found[name].spec != spec:
            revision = found[name].revision + 1 if name in found else 1
            found[name] = WizardVersion(
                name=name, revision=revision, kind=spec.kind, settings=spec.settings
            )
    return [found[name] for name in sorted(found)]


def names() -> list[str]:
    return sorted({*BUILT_IN, *WizardVersion.objects.values_list("name", flat=True)})


def wake(wizard: WizardVersion) -> State:
    """The Wizard's state. If that is stale, a worker is asked to load it."""
    if wizard.deadline > timezone.now():
        return State(wizard.state)
    stale = WizardVersion.objects.filter(pk=wizard.pk, deadline=wizard.deadline)
    if stale.update(state=State.LOADING, deadline=after(TRUSTED_SECONDS[State.LOADING])):
        enqueue("load_wizard", wizard.pk)
    return State.LOADING


def report(wizard_id: int, state: State, error: str = "") -> None:
    WizardVersion.objects.filter(pk=wizard_id).update(
        state=state, deadline=after(TRUSTED_SECONDS[state]), error=error
    )
