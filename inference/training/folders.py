"""A trained folder. Each file is replaced whole, so a killed run leaves one that loads."""

import json
import pkgutil
import shutil
from pathlib import Path
from typing import Any

import tomli_w
lazy from safetensors.torch import load_model, save_file

from inference.errors import InputError
from inference.settings import check
from inference.training import Model, Origin
from inference.wizards import TRAINABLE
from inference.wizards.definitions import MANIFEST

VERSION = 1
RECORD, TRAINED_ON, WEIGHTS, CARD = (
    "training.json",
    "trained_on.json",
    "model.safetensors",
    "README.md",
)
RESUME, DRAFT, LOCK = "resume.pt", ".draft", ".lock"


def class_of(kind: str) -> type[Model[Any]]:
    if kind not in TRAINABLE:
        raise InputError(f"There is no trainable kind {kind!r}. There are: {', '.join(TRAINABLE)}.")
    try:
        found: type[Model[Any]] = pkgutil.resolve_name(TRAINABLE[kind])
    except ModuleNotFoundError as error:
        raise InputError(
            f"{kind} needs {error.name}. Install wizardlab with its `models` extra."
        ) from None
    return found


def record_of(folder: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
    except OSError, ValueError:
        raise InputError(f"{folder} is not a trained folder: it has no sound {RECORD}.") from None
    if record["version"] > VERSION:
        raise InputError(f"{folder} was trained by a later wizardlab. Upgrade to use it.")
    return record


def trained_on(folder: Path) -> set[str]:
    path = folder / TRAINED_ON
    return set(json.loads(path.read_bytes())) if path.is_file() else set()


def load(folder: Path, options: dict[str, Any]) -> Model[Any]:
    record = record_of(folder)
    kind = class_of(record["kind"])
    model = kind(check(kind.Settings, record["settings"] | options), Origin(folder=folder))
    if model.network is not None:
        load_model(model.network, folder / WEIGHTS)
        model.network.eval().requires_grad_(False)
    return model


def save(model: Model[Any], folder: Path, record: dict[str, Any], seen: list[str]) -> None:
    draft = folder / DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    model.save(draft)
    if model.network is not None and not (draft / WEIGHTS).exists():
        # Tied weights once. The library's own way lists them in an order that changes each run.
        named = {weight.data_ptr(): (n, weight) for n, weight in model.network.state_dict().items()}
        save_file({name: weight.contiguous() for name, weight in named.values()}, draft / WEIGHTS)
    if not (draft / MANIFEST).exists():
        (draft / MANIFEST).write_text(tomli_w.dumps({"kind": record["kind"], "folder": "."}))
    (draft / TRAINED_ON).write_text(json.dumps(seen))
    # First what marks the folder as ours, and last what makes it a Wizard.
    describe(folder, record)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == MANIFEST):
        file.replace(folder / file.name)
    draft.rmdir()


def describe(folder: Path, record: dict[str, Any]) -> None:
    for name, text in ((RECORD, json.dumps(record, indent=1)), (CARD, _card(record))):
        (draft := folder / f"{DRAFT}-{name}").write_text(text)
        draft.replace(folder / name)


def _card(record: dict[str, Any]) -> str:
    data = record["data"]
    lines = [
        f"# A wizardlab Wizard of the kind {record['kind']}",
        "",
        f"It was trained on {data['train']:,} turns of `{data['name']}` for "
        f"{record['minutes']:.1f} minutes, and validated on {data['valid']:,} others. "
        f"{record['ending']} The licences of that data and of any `base` model apply to it.",
        "",
        "Use it by its path: `wizardlab wizard reply FOLDER TURNS.jsonl`.",
        "",
        "## Settings",
        "",
        f"```toml\n{tomli_w.dumps(record['settings'])}```",
    ]
    if record["figures"]:
        figures = json.dumps(record["figures"], indent=1)
        lines += ["", "## Figures on the validation turns", "", f"```json\n{figures}\n```"]
    if record["history"]:
        lines += ["", "## Validation loss", "", "| Stage | Step | Loss |", "|---|---|---|"]
        lines += [f"| {h['stage']} | {h['step']} | {h['loss']:.4f} |" for h in record["history"]]
    return "\n".join(lines) + "\n"
