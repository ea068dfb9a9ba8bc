"""The log of what staff did with money and data."""

from wizard_app.studies.models import Action, Study

COMMAND_LINE = "(command line)"


def record(by: object, study: Study | None, what: str) -> None:
    """`what` may name participants by pseudonym only."""
    Action.objects.create(by=str(by), study=study, what=what)
