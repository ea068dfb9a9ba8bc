from pathlib import Path

import click
lazy from tqdm import tqdm

from inference.errors import InputError
from wizardlab.bootstrap import setup
from wizardlab.commands import FILE, print_json, say, training
lazy from inference.wizards import WizardError, definitions, offline
lazy from wizard_app.studies import wizards


@click.group(commands=[training.train, training.evaluate])
def wizard() -> None:
    """Register, train and run model Wizards."""


@wizard.command()
@click.argument("file", type=FILE)
def add(file: Path) -> None:
    """Register the Wizard that the TOML FILE describes. Changed settings make a new revision."""
    setup()
    version = wizards.add(*definitions.read(file))
    say(f"Registered {version.name}, revision {version.revision}.")


@wizard.command("list")
def list_wizards() -> None:
    """Print each Wizard's name, revision, kind and settings, one JSON line each."""
    setup()
    for version in wizards.latest():
        print_json({key: getattr(version, key) for key in ("name", "revision", "kind", "settings")})


@wizard.command()
@click.argument("name", metavar="WIZARD")
@click.argument("turns", type=FILE)
@click.option("--extra", is_flag=True, help="Also print the settings, model id and tokens used.")
def reply(name: str, turns: Path, extra: bool) -> None:
    """Answer each line {"topic", "turns": [...], "passages": [...]} of TURNS.

    WIZARD is a built-in name, a registered name or a trained folder.
    """
    setup()
    spec = wizards.named(name).spec
    requests = offline.read_requests(turns)
    answers = offline.answer_all(spec, requests)
    with tqdm(answers, "Replying", len(requests), delay=2, leave=False, disable=None) as progress:
        for done, answer in enumerate(progress):
            if isinstance(answer, WizardError):
                raise InputError(f"{name} stopped after {done} of {len(requests)} turns. {answer}")
            line: dict[str, object] = {
                "text": answer.text,
                "passage": answer.passage,
                "sentence": answer.sentence,
            }
            line |= ({"ranking": answer.ranking} if answer.ranking else {}) | answer.details
            print_json(line | {"extra": answer.extra} if extra else line)
