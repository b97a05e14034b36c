"""Goldspan beside Label Studio and doccano, one at a time. README.md defines every figure."""

import argparse
from pathlib import Path

from benchmarks.peers.browser_steps import draw, submit
from benchmarks.peers.doccano import Doccano
from benchmarks.peers.goldspan import Goldspan, GoldspanOnSqlite
from benchmarks.peers.label_studio import LabelStudio
from benchmarks.peers.processes import ROOT, Environment, Postgres, Server
from benchmarks.peers.report import Report
from benchmarks.peers.server_steps import crowd, cycle, export, footprint, lists, load
from benchmarks.peers.trial import FULL, QUICK, Trial

TOOLS = {tool.name: tool for tool in (Goldspan, LabelStudio, Doccano, GoldspanOnSqlite)}
# The crowd comes last, since the jobs that it sets off would take the cores from the browser.
STEPS = {
    step.__name__: step for step in (footprint, load, export, lists, draw, submit, cycle, crowd)
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--quick", action="store_true", help=f"repeat less: {QUICK}")
    parser.add_argument("--out", type=Path, default=ROOT / "results")
    options = parser.parse_args()

    ROOT.mkdir(parents=True, exist_ok=True)
    report, tools = Report(options.out), [TOOLS[name] for name in options.tools]
    for tool in tools:
        tool.install()
    with Postgres() as postgres:
        for tool in tools:
            with Server(tool.name, Environment(tool.package)) as server:
                trial = Trial(tool(server, postgres), report, QUICK if options.quick else FULL)
                for step in options.steps:
                    with trial.attempt(f"Step `{step}`"):
                        STEPS[step](trial)
    print(report.table(), end="")


main()
