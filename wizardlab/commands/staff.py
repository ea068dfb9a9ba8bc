import click

from wizardlab.bootstrap import setup
from wizardlab.commands import say
lazy from wizard_app.studies import audit, lifecycle
lazy from wizardlab import home
lazy from wizardlab.console import accounts


@click.group()
def staff() -> None:
    """Let staff sign in."""


@staff.command()
@click.argument("name", default="admin")
def link(name: str) -> None:
    """Print a link that signs NAME in, once."""
    setup()
    url = accounts.new_link(accounts.named(name), home.last_url())
    say(f"This link signs {name} in. It works once, within a day:")
    click.echo(url)


@staff.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="They run studies and money, and see every study.")
@click.option("--study", "studies", multiple=True, help="A study that they may read and export.")
@click.pass_context
def add(context: click.Context, name: str, admin: bool, studies: tuple[str, ...]) -> None:
    """Add a researcher or an admin, and print their sign-in link."""
    setup()
    given = [lifecycle.named(study) for study in studies]
    user = accounts.add(name, admin=admin, by=audit.COMMAND_LINE)
    for study in given:
        study.researchers.add(user)
    context.invoke(link, name=name)
