"""Add and deactivate users, and make their links and API tokens."""

import sys

import click

from annotation.commands._running import Outcome, open_database, reports, say

ROLES = click.Choice(["annotator", "adjudicator", "admin"])


@click.group()
def command() -> None:
    pass


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Of the installation, and so of every project.")
@click.option("--project", help="A project to put the user in. It is made if need be.")
@click.option("--role", type=ROLES)
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@reports
def add(
    name: str, admin: bool, project: str | None, role: str | None, password_stdin: bool
) -> Outcome:
    """Add a user, or give one who exists a role or a password."""
    if role and not project:
        raise click.UsageError("--role needs --project.")
    open_database()
    from annotation.domain.identity import people
    from annotation.domain.setup import projects
    from annotation.models import Role, User

    known = User.objects.filter(username=name).first()
    password = None
    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    elif sys.stdin.isatty() and not (known and known.has_usable_password()):
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    user = people.add_user(name=name, password=password, admin=admin)
    lines = [f"{'Updated' if known else 'Added'} {name}."]
    if project:
        if not projects.named(project):
            lines.append(f"There was no project “{project}”, so it was made.")
        found = projects.find_or_create(project)
        role = role or "annotator"
        people.set_role(project=found, user=user, role=Role[role.upper()])
        lines.append(f"Role in {found.slug}: {role}.")
    if not user.has_usable_password():
        lines.append("To sign in they need a password: `goldspan user reset` makes them a link.")
    return Outcome({"user": name, "admin": user.is_admin, "role": role}, " ".join(lines))


@command.command()
@click.argument("name")
@reports
def token(name: str) -> Outcome:
    """Print a new API token. It cannot be shown again."""
    open_database()
    from annotation.domain.identity import people

    made = people.new_token(user=people.find(name))
    return Outcome({"token": made}, made)


@command.command()
@click.argument("project")
@click.option("--role", type=ROLES, default="annotator", show_default=True)
@reports
def invite(project: str, role: str) -> Outcome:
    """Print a link with which one person joins a project."""
    open_database()
    from annotation.domain.identity import links, members
    from annotation.domain.setup import projects

    made = links.invite(project=projects.find(project), role=members.role_named(role), by=None)
    return Outcome({"url": made.url()}, made.url())


@command.command()
@click.argument("name")
@reports
def reset(name: str) -> Outcome:
    """Print a link with which a user sets a new password."""
    open_database()
    from annotation.domain.identity import links, people

    made = links.for_reset(user=people.find(name), by=None)
    return Outcome({"url": made.url()}, made.url())


@command.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Let them sign in again.")
@reports
def deactivate(name: str, undo: bool) -> Outcome:
    """End a user's logins and tokens, and free their leases. Their work stays."""
    open_database()
    from annotation.domain.identity import accounts, people

    accounts.set_active(user=people.find(name), active=undo, by=None)
    if not people.admins().exists():
        say("No admin is left. Make one with: goldspan user add NAME --admin")
    return Outcome({"user": name, "active": undo}, f"{'Re' if undo else 'De'}activated {name}.")
