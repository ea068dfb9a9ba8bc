from pathlib import Path
from typing import Any

import click
lazy from django.db import transaction

from inference.errors import InputError
from wizardlab.bootstrap import setup
from wizardlab.commands import FILE, allow_many_sockets, calm_collector, print_json, say
lazy from evaluation import defining
lazy from wizard_app.crowd import groups, privacy, recruiters
lazy from wizard_app.studies import audit, config, lifecycle
lazy from wizard_app.studies.models import Study
lazy from wizardlab import home, simulator

AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def find(name: str) -> Study:
    setup()
    return lifecycle.named(name)


def log(chosen: Study, what: str) -> None:
    audit.record(audit.COMMAND_LINE, chosen, what)


@click.group()
def study() -> None:
    """Create, run and rehearse studies."""


def create_from(file: Path, *, round_only: bool = False) -> Study:
    setup()
    values = config.read_values(file)
    if round_only and not values.keys() & {"systems", "rate"}:
        raise InputError('A round needs `systems`, such as ["human", "default"], or `rate`.')
    created = defining.create(values)
    log(created, "Created the study")
    return created


@study.command()
@click.argument("file", type=FILE)
def create(file: Path) -> None:
    """Create a study from a TOML file. It needs only `name`."""
    created = create_from(file)
    say(f"Created {created.name!r} as a draft. `wizardlab study open` lets people in.")


@study.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a study's settings as TOML."""
    chosen = find(name)
    click.echo(config.as_toml(defining.values_of(chosen)), nl=False)


@study.command()
@click.argument("name")
@click.argument("file", type=FILE)
def update(name: str, file: Path) -> None:
    """Replace a study's settings. Once it has opened, only limits and notices can change."""
    chosen = find(name)
    changed = ", ".join(defining.update(chosen, config.read_values(file)))
    log(chosen, f"Changed the settings: {changed}")
    say(f"Changed: {changed or 'nothing'}")


@study.command("open")
@click.argument("name")
def open_study(name: str) -> None:
    """Let participants in, and print their link."""
    chosen = find(name)
    defining.open_study(chosen, say)
    log(chosen, "Opened the study")
    say(f"{name!r} is open. Participants' link:")
    click.echo(recruiters.link(chosen, home.last_url()))


@study.command()
@click.argument("name")
def pause(name: str) -> None:
    """Let nobody new in until it is opened again. Those who are in go on to their end."""
    chosen = find(name)
    lifecycle.pause(chosen)
    log(chosen, "Paused the study")
    say(f"{name!r} is paused.")


@study.command()
@click.argument("name")
def close(name: str) -> None:
    """Let nobody new in. Those who are in can finish."""
    chosen = find(name)
    lifecycle.close_study(chosen)
    log(chosen, "Closed the study")
    say(f"{name!r} is closed.")


@study.command()
@click.argument("name")
@click.argument("people", nargs=-1, required=True)
@click.option("--group", default="", help="Such as the study's `wizard_group`.")
def invite(name: str, people: tuple[str, ...], group: str) -> None:
    """Print a personal link for each of PEOPLE, who are names of your choosing."""
    chosen = find(name)
    for person in groups.enrol(chosen, people, group, invite=True):
        click.echo(f"{person.recruiter_id}\t{home.last_url()}s/{person.invite}/")


@study.command("group")
@click.argument("name")
@click.argument("group")
@click.argument("ids", nargs=-1, required=True)
def add_to_group(name: str, group: str, ids: tuple[str, ...]) -> None:
    """Put the people with these recruiter IDS in GROUP."""
    chosen = find(name)
    say(f"Put {len(groups.enrol(chosen, ids, group, invite=False))} people in {group!r}.")


@study.command()
@click.argument("name")
@click.option("--simulated", is_flag=True, help="The simulated arrivals, and not the real ones.")
@AS_JSON
def payments(name: str, simulated: bool, as_json: bool) -> None:
    """Print the ledger: a row for every arrival. One that is still going has no outcome yet."""
    chosen = find(name)
    visits = chosen.visits.filter(cohort="simulated" if simulated else "real")
    rows = [
        {
            "visit": str(visit.pk),
            "participant": visit.participant.pseudonym,
            "outcome": visit.outcome or None,
            "amount": str(visit.amount.quantize(chosen.config.smallest_coin)),
            "currency": chosen.config.currency,
        }
        for visit in visits.select_related("participant").order_by("arrived_at")
    ]
    if as_json:
        return print_json(rows)
    for row in rows:
        click.echo("\t".join(value or "running" for value in row.values()))
    return None


@study.command()
@click.argument("who")
@click.confirmation_option(prompt="Erasing cannot be undone. Go on?")
def erase(who: str) -> None:
    """Erase a participant's data, by pseudonym, or by recruiter id in every study."""
    setup()
    if not (people := privacy.find(who)):
        raise InputError("No participant has that pseudonym or id.")
    with transaction.atomic():
        for person in people:
            privacy.erase(person, by=audit.COMMAND_LINE)
    say(f"Erased {', '.join(map(str, people))}. Export again, and delete older exports.")


@study.command("destroy-ids")
@click.argument("name")
@click.confirmation_option(prompt="This cannot be undone. Go on?")
def destroy_ids(name: str) -> None:
    """Destroy the recruiter ids of a study that is closed and paid."""
    chosen = find(name)
    privacy.destroy_ids(chosen, by=audit.COMMAND_LINE)
    say(f"The recruiter ids of {name!r} are destroyed.")


@study.command()
@click.argument("name")
@click.option("--url", required=True, help="Where the site is served.")
@click.option("--dialogues", required=True, type=click.IntRange(1), help="How many to start.")
@click.option("--concurrent", default=10, show_default=True, type=click.IntRange(1))
@click.option("--arrivals", default=50.0, type=click.FloatRange(0.01), help="People a second.")
@click.option("--think", default=0.0, type=click.FloatRange(0), help="Mean seconds a message.")
@click.option("--dropout", default=0.0, type=click.FloatRange(0, 1), help="Share who leave early.")
@click.option("--vanish", is_flag=True, help="Dropouts close the tab, and do not press Leave.")
@click.option("--seed", default=0, show_default=True)
@AS_JSON
def simulate(name: str, url: str, as_json: bool, **options: Any) -> None:
    """Play simulated participants through a running site."""
    chosen = find(name)
    if chosen.state != chosen.State.OPEN:
        raise InputError(f"{name!r} is not open. Run `wizardlab study open` first.")
    allow_many_sockets()
    calm_collector()
    figures = simulator.simulate(chosen, home.parse_url(url).geturl(), **options)
    if as_json:
        print_json(figures)
    else:
        for figure, value in figures.items():
            click.echo(f"{figure}: {value}")
