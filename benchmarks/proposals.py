"""How good proposals are and what they cost; also the search for wrong gold.

Needs GOLDSPAN_CORPORA. Name the parts to run, or none for all. `headline` redraws the plot in docs.
"""

import random
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from benchmarks import corpora
from benchmarks.proposals_plot import Curve, plot
from benchmarks.simulation import Adjudication, annotate, plant_errors
from tagging.consistency import inconsistencies
from tagging.proposals import Proposal, propose
from tagging.records import Record
from tagging.spans import overlaps

BATCH = 50  # decisions between refreshes
BARS = (80, 85, 88, 90)
PLOT = Path(__file__).parents[1] / "docs" / "proposals.svg"


def crowd() -> tuple[list[Record], list[Record]]:
    return corpora.records("crowd-ner/annotations.jsonl"), corpora.records("crowd-ner/gold.jsonl")


def learning(run: Adjudication, last: int, batch: int = BATCH) -> Curve:
    """Follow the queue, reporting on the confidence along the way. Batches grow after 1,000."""
    curve = []
    while True:
        proposals = propose(run.records, overlap=False)
        curve.append((run.decisions, 100 * run.f1(proposals.open)))
        if run.decisions in (0, 200, 700):
            sure = [run.is_right(each) for each in proposals.open if each.confidence >= 0.9]
            wrong = sum(not run.is_right(each) for each in proposals.open)
            print(
                f"  {run.decisions:3} decisions: F1 {curve[-1][1]:.1f}; "
                f"{sum(sure) / len(sure):.1%} right of {len(sure)} given 90% or more; "
                f"{wrong} wrong, {proposals.expected_wrong:.0f} expected"
            )
        if run.decisions >= last or not proposals.open:
            return curve
        run.follow(proposals, batch if run.decisions < 1000 else 10 * batch)


def voting(run: Adjudication, order: Callable[[Proposal], float]) -> Curve:
    curve = [(0, 100 * run.f1(run.majority()))]
    for proposal in sorted(run.majority(), key=order):
        run.decide(proposal.record, proposal)
        if run.decisions == curve[-1][0] + BATCH:
            curve.append((run.decisions, 100 * run.f1(run.majority())))
    return [*curve, (run.decisions, 100 * run.f1([]))]


def needed(curve: Curve) -> str:
    firsts = (next((count for count, f1 in curve if f1 >= bar), None) for bar in BARS)
    return ", ".join(f"{bar} after {count}" for bar, count in zip(BARS, firsts, strict=True))


def headline() -> None:
    data = crowd()
    curves = {
        "Proposals, least certain first": learning(Adjudication(*data), sys.maxsize),
        "Majority vote, most evenly split first": voting(Adjudication(*data), lambda p: p.priority),
        "Majority vote, documents in order": voting(Adjudication(*data), lambda p: p.record),
    }
    for name, curve in curves.items():
        print(f"{name}: F1 {needed(curve)}; {curve[-1][1]:.1f} after all {curve[-1][0]}")
    PLOT.write_text("\n".join(plot(curves)) + "\n", "utf-8")


def subsets() -> None:
    """Random shares of the documents, with other spot checks and batch sizes."""
    pairs = list(zip(*crowd(), strict=True))
    for seed, (size, batch) in enumerate([(180, 25), (180, 50), (150, 50), (100, 25), (100, 50)]):
        print(f"{size} documents, batches of {batch}")
        # Spot checks are drawn by the text around them, so other spacing draws others.
        records, experts = zip(*random.Random(seed).sample(pairs, size), strict=True)
        records = [replace(each, text=each.text + " " * (seed + 1)) for each in records]
        print(f"  F1 {needed(learning(Adjudication(records, experts), 700, batch))}")


def careful() -> None:
    experts = corpora.records("ncbi-disease/conll/train.tsv")
    for rates in ([0.1, 0.1], [0.05, 0.2], [0.03] * 3, [0.1] * 3, [0.2] * 3):
        rows = []
        for seed in range(3):
            run = Adjudication(annotate(experts, rates, seed), experts)
            found = run.majority(), propose(run.records, overlap=False).open
            rows.append([100 * run.f1(each) for each in found])
        voted, proposed = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        least = min(ours - theirs for theirs, ours in rows)
        print(f"errors {rates}: majority {voted:.2f}, proposals {proposed:.2f}, least {least:+.2f}")


def wrong_gold() -> None:
    experts = corpora.records("ncbi-disease/conll/train.tsv")
    for seed in range(3):
        first = inconsistencies(plant_errors(experts, 0.05, seed))[:100]
        restored = sum(
            list(each.suggested) == [s for s in experts[each.record].spans if overlaps(s, each)]
            for each in first
        )
        print(f"seed {seed}: {restored} of the first 100 suggest just what the experts marked")


def speed() -> None:
    run = Adjudication(*crowd())
    undecided = list(run.records)
    run.follow(propose(run.records, overlap=False), 700)
    for records in (undecided, run.records, run.records + undecided * 19):
        started = time.process_time()
        proposals = propose(records, overlap=False)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(
            f"{len(proposals.open)} open, {proposals.taught} decided: "
            f"{time.process_time() - started:.1f} s, {peak} MB at the peak"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, headline, subsets, careful, wrong_gold)}
    for name in sys.argv[1:] or parts:
        print(f"== {name}")
        parts[name]()
