"""Finding the jobs and commands that there are, and running one job."""

import pkgutil
from importlib import import_module
from string import Template

from annotation import commands, domain
from annotation.domain.background import jobs
from annotation.models import Job, Outlook
from annotation.site.discovery import declared
from benchmarks.scale.calls import Visitor, run_queued
from benchmarks.scale.long_work import UNSIZED_COMMANDS, WORK, Work
from benchmarks.scale.report import Failure, Usage


def plan() -> tuple[list[Work], list[Failure]]:
    """What to run, and what would be missed."""
    named = {kind for work in WORK for kind in work.kinds.split()}
    routines = [each.kind.name for each in declared("annotation.domain", "ROUTINES")]
    modules = pkgutil.walk_packages(domain.__path__, f"{domain.__name__}.")
    things = (each for module in modules for each in vars(import_module(module.name)).values())
    missed = {each.name for each in things if isinstance(each, jobs.Kind)} - named - set(routines)
    timed = [work.line.split()[1] for work in WORK if work.line.startswith("goldspan")]
    missed |= set(commands.main.list_commands(None)) - {*timed, *UNSIZED_COMMANDS}
    return (
        [*(Work(kind) for kind in routines if kind not in named), *WORK],
        [Failure(name, "say in long_work.py how to start it") for name in sorted(missed)],
    )


def run(work: Work) -> Usage:
    visitor = Visitor()
    if set(Template(work.line).get_identifiers()) - visitor.names.keys():
        visitor.find_rows()
    Outlook.objects.update(seen=0)  # or the proposals would be found fresh
    before = Usage.so_far()
    if work.line:
        visitor.send(work.line)
    else:
        row = visitor.layer.jobs.filter(routine=True, kind=work.kinds)
        row.update(state=Job.State.QUEUED, result=None)
    run_queued()
    return Usage.so_far().since(before)
