"""What `goldspan doctor` looks at."""

import shutil
import sqlite3
from collections.abc import Iterator
from datetime import timedelta
from importlib.util import find_spec
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from annotation.domain.backups import making
from annotation.domain.exporting import frozen, releases
from annotation.domain.identity import identities, people
from annotation.domain.taggers import options, versions
from annotation.models import Action, Job, Project, Release, TaggerVersion
from annotation.site import presence
from annotation.wording import counted
from tagging.errors import InputError

LITTLE_ROOM, NO_ROOM = 2 * 10**9, 20 * 10**6  # bytes
LATELY = timedelta(days=7)


class Finding(NamedTuple):
    subject: str
    level: Literal["ok", "warning", "problem"]
    words: str


def findings() -> Iterator[Finding]:
    for look in (_home, _database, _workers, _tagger, _single_sign_on, _files, _strays, _upkeep):
        yield from look()


def free_bytes() -> int:
    return shutil.disk_usage(settings.HOME).free


def _home() -> Iterator[Finding]:
    free = free_bytes()
    room = f"{settings.HOME} has {free / 10**9:,.1f} GB free."
    if free < LITTLE_ROOM:
        yield Finding("disk", "problem" if free < NO_ROOM else "warning", f"{room} Make room.")
    else:
        yield Finding("disk", "ok", room)
    if settings.HOME.stat().st_mode & 0o077:
        yield Finding("home", "warning", f"Others can look into it. Run: chmod 700 {settings.HOME}")
    if settings.PUBLIC_URL.startswith("http:"):
        yield Finding("address", "warning", "Passwords and text travel in the clear. Use TLS.")


def _database() -> Iterator[Finding]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA quick_check(1)")
            if cursor.fetchone()[0] != "ok":
                yield Finding("database", "problem", "Its file is damaged. Restore a backup.")
                return
            yield Finding("database", "ok", f"SQLite {sqlite3.sqlite_version}; its file is sound.")
            return
        cursor.execute("SELECT current_setting('server_version'), getdatabaseencoding()")
        version, encoding = cursor.fetchone()
    if encoding == "UTF8":
        yield Finding("database", "ok", f"PostgreSQL {version}.")
    else:
        yield Finding("database", "problem", f"It is in {encoding}, and offsets need UTF8.")


def _workers() -> Iterator[Finding]:
    if not presence.redis_answers():
        words = "It does not answer, so no job can start. Start it, or check GOLDSPAN_REDIS_URL."
        yield Finding("redis", "problem", words)
        return
    if settings.REDIS_URL:
        yield Finding("redis", "ok", "It answers.")
    for queue in Job.Queue.values if settings.REDIS_URL else [Job.Queue.DEFAULT]:
        if presence.silence(queue) is None or presence.is_missing(queue):
            waiting = Job.objects.filter(state=Job.State.QUEUED, queue=queue).count()
            start = "goldspan worker" if settings.REDIS_URL else "goldspan serve"
            words = (
                f"None takes the {queue} queue, which has {counted(waiting, 'job')}. Run: {start}"
            )
            yield Finding("workers", "problem" if waiting else "warning", words)
        else:
            yield Finding("workers", "ok", f"The {queue} queue is being taken.")


def _tagger() -> Iterator[Finding]:
    try:
        options.check_tagger(name := options.default_tagger())
    except InputError as error:
        yield Finding("tagger", "problem", str(error))
    else:
        yield Finding("tagger", "ok", f"The default is {name}.")


def _single_sign_on() -> Iterator[Finding]:
    if not (settings.OIDC_ISSUER or settings.OIDC_CLIENT_ID):
        return
    if not (settings.OIDC_ISSUER and settings.OIDC_CLIENT_ID):
        words = "It needs both GOLDSPAN_OIDC_ISSUER and GOLDSPAN_OIDC_CLIENT_ID."
        yield Finding("sign-on", "problem", words)
    elif not find_spec("authlib"):
        yield Finding("sign-on", "problem", "It needs: pip install 'goldspan[oidc]'")
    else:
        import requests  # as signing in does, and so with the same proxies and certificates

        try:
            described = requests.get(identities.discovery_url(settings.OIDC_ISSUER), timeout=10)
            described.raise_for_status()
            described.json()["authorization_endpoint"]
        except (requests.RequestException, KeyError, TypeError) as error:
            words = f"No provider answers at GOLDSPAN_OIDC_ISSUER: {error!r}"
            yield Finding("sign-on", "problem", words)
        else:
            yield Finding("sign-on", "ok", "The provider answers.")


def _files() -> Iterator[Finding]:
    needed = {
        releases.folder_of(each) / name: f"release {each.name}"
        for each in Release.objects.defer("manifest")
        for name in (releases.MANIFEST, frozen.RECORDS)
    } | {
        versions.folder_of(each) / versions.FILE: f"tagger {each.name}"
        for each in TaggerVersion.objects.filter(kept=True).only("name")
    }
    if lost := sorted({what for path, what in needed.items() if not path.is_file()}):
        words = f"The home lacks {', '.join(lost)}. Is it the home that the workers use?"
        yield Finding("files", "problem", words)
    else:
        yield Finding("files", "ok", "Every release and tagger has its files.")


def _strays() -> Iterator[Finding]:
    """What a home has from another database, as after a move, or a variable that was forgotten."""
    found = making.folders_in_home()
    found -= set(map(releases.folder_of, Release.objects.only("checksum")))
    found -= set(map(versions.folder_of, TaggerVersion.objects.filter(kept=True).only("id")))
    if connection.vendor != "sqlite":
        found |= set(settings.HOME.glob("*.sqlite3"))
    if found:
        names = ", ".join(sorted(str(path.relative_to(settings.HOME)) for path in found))
        words = (
            f"It holds {names}, which this database does not use and erasing would miss. "
            "Check GOLDSPAN_DATABASE_URL before you remove anything."
        )
        yield Finding("home", "warning", words)


def _upkeep() -> Iterator[Finding]:
    since = timezone.now() - LATELY
    if not people.admins().exists():
        yield Finding("admin", "warning", "There is none. `goldspan serve` prints a link for one.")
    # A command has told its own user why it failed, and a job's parts fail with it.
    unwatched = Job.objects.filter(Q(routine=True) | Q(by__isnull=False), parent=None)
    if failed := unwatched.filter(state=Job.State.FAILED, finished__gt=since).count():
        yield Finding("jobs", "warning", f"{failed} failed this week. The Jobs page says why.")
    made = Action.objects.filter(project=None, verb="backup:made", time__gt=since)
    if last := made.order_by("id").last():
        yield Finding("backup", "ok", f"The last was made on {last.time:%Y-%m-%d}.")
    elif Project.objects.exists():
        yield Finding("backup", "warning", "None this week. Run: goldspan backup PATH")
