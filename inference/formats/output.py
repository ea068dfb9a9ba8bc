"""Putting an export in place whole, without harm to what else is there."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inference.errors import InputError

# For each format, the files that its last export wrote here, which the next one may replace.
MANIFEST = ".wizardlab-{}"


@contextmanager
def drafted(out: Path, kind: str, *, folder: bool, overwrite: bool) -> Iterator[Path]:
    """A path to write, which becomes `out` only if the writing succeeds."""
    try:
        out = out.resolve()
        if out.exists() and not (out.is_dir() if folder else out.is_file()):
            wanted = "folder" if folder else "file"
            raise InputError(f"This format writes a {wanted}, and {out} is not one.")
        into = folder and out.exists()
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out if into else out.parent, prefix=".draft-") as name:
            draft = Path(name) / out.name
            if folder:
                draft.mkdir()
            yield draft
            manifest = MANIFEST.format(kind)
            if folder:
                (draft / manifest).write_text(json.dumps(sorted(f.name for f in draft.iterdir())))
            if into:
                _merge(draft, out, manifest, overwrite)
            else:
                draft.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from None


def _merge(draft: Path, out: Path, manifest: str, overwrite: bool) -> None:
    present, new = ({file.name for file in folder.iterdir()} for folder in (out, draft))
    ours = present & _listed(out / manifest) | {manifest}
    for name in sorted(new & present):
        if (out / name).is_dir() or not (overwrite or name in ours):
            raise InputError(
                f"{out / name} is in the way, and no export of this format wrote it. "
                "Choose another folder, or add --overwrite."
            )
    for name in new:
        (draft / name).replace(out / name)
    # An earlier export's leftovers would be read as part of this one, as would ParlAI's caches.
    for name in (ours - new) | {f"{name}.lengths" for name in ours}:
        (out / name).unlink(missing_ok=True)


def _listed(manifest: Path) -> set[str]:
    try:
        return set(json.loads(manifest.read_text()))
    except FileNotFoundError, ValueError, TypeError:
        return set()
