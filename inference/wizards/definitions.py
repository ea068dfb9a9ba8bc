"""From what a user writes, in a file, a form or a trained folder, to a checked Spec."""

import inspect
import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inference.errors import InputError
from inference.files import read_text
from inference.wizards import KINDS, TRAINABLE, Spec, class_of, kinds, settings_of

TRAINED = "trained"
MANIFEST = "wizard.toml"
_SECRET = re.compile(
    r"(.*[_-])?(api[_-]?key|secret|password|authorization)|key|((access|auth|api|hf)[_-])?token",
    re.IGNORECASE,
)


def read(path: Path) -> tuple[Any, Spec]:
    """The name and the spec in a file that someone at the command line gave."""
    values = _read_toml(path)
    try:
        return values.pop("name", None), define(values, path.parent, trusted=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def define(values: dict[str, Any], base: Path, *, trusted: bool) -> Spec:
    """Paths count from `base`. Unless `trusted`, nothing may run code or name a variable."""
    settings = dict(values)
    kind = settings.pop("kind", None)
    if not isinstance(kind, str):
        named = sorted(kinds().keys() - TRAINABLE.keys() | {TRAINED})
        raise InputError(f"`kind` must be one of: {', '.join(named)}.")
    _require_storable(settings)
    if kind == TRAINED:
        if not isinstance(folder := settings.pop("folder", None), str):
            raise InputError("A trained Wizard needs a `folder`.")
        found = in_folder(base / Path(folder).expanduser())
        return define({"kind": found.kind, **found.settings, **settings}, base, trusted=trusted)
    spec = Spec(kind, settings)
    if kind in KINDS:
        checked = settings_of(spec)
        if not trusted and (risk := checked.risk()):
            raise InputError(f"{risk}. Only a file given to `wizardlab wizard add` may set that.")
        return Spec(kind, settings | checked.within(base))
    if trusted:
        try:
            inspect.signature(class_of(kind)).bind(**settings)
        except (TypeError, ValueError) as error:
            raise InputError(f"The settings do not suit {kind}: {error}.") from None
    elif kind not in kinds():
        raise InputError(
            f"There is no kind {kind!r}. Only a file given to `wizardlab wizard add` may name "
            "a Python class."
        )
    return spec


def in_folder(folder: Path) -> Spec:
    """A trained folder may have been downloaded, so what it says of itself is not trusted."""
    values: dict[str, Any]
    if (folder / MANIFEST).is_file():
        values = _read_toml(folder / MANIFEST)
        values.pop("name", None)
    elif (folder / "config.json").is_file():
        values = {"kind": "huggingface", "model": "."}
    else:
        raise InputError(f"{folder} is not a trained folder: it has no {MANIFEST} or config.json.")
    try:
        if values.get("kind") in (TRAINED, "endpoint"):
            raise InputError(f"A trained folder cannot be of the kind {values['kind']!r}.")
        return define(values, folder, trusted=False)
    except InputError as error:
        raise InputError(f"{folder / MANIFEST}: {error}") from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _require_storable(settings: dict[str, Any]) -> None:
    if secret := next(filter(_SECRET.fullmatch, _names(settings)), None):
        raise InputError(
            f"Settings are stored and exported, so they cannot hold `{secret}`. "
            "Keys come from the environment."
        )
    try:
        stored = json.dumps(settings, allow_nan=False)
    except TypeError, ValueError:
        raise InputError("Settings cannot hold dates, inf or nan. Put them in quotes.") from None
    if "\\u0000" in stored:
        raise InputError("Settings cannot hold the character NUL.")


def _names(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from _names(inner)
