"""Agreement through the real command: `python -m benchmarks.agreement [DOCUMENTS]`.

It makes notes of 60 words, each with two simulated annotators, in a throwaway installation. Each
time is of a whole process, with its start and its reading of the database.
"""

import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.transfer import LABELS, timed, write_jsonl
from tests.installation import Installation

ANNOTATORS = [f"simulated-{number}" for number in range(8)]
SLIPS = 0.05  # the share of spans that an annotator misses, and again that they mislabel


def annotated(record: dict[str, Any], chance: random.Random) -> dict[str, Any]:
    def slipped(span: dict[str, Any]) -> dict[str, Any]:
        return span | {"label": chance.choice(LABELS)} if chance.random() < SLIPS else span

    gold = record.pop("spans")
    work = [
        {"annotator": name, "spans": [slipped(span) for span in gold if chance.random() > SLIPS]}
        for name in chance.sample(ANNOTATORS, 2)
    ]
    return record | {"annotations": work}


def main() -> None:
    documents, chance = int(sys.argv[1]) if sys.argv[1:] else 100_000, random.Random(0)
    with TemporaryDirectory() as scratch, Installation(Path(scratch, "home")) as installation:
        gold, work = Path(scratch, "gold.jsonl"), Path(scratch, "work.jsonl")
        write_jsonl(gold, documents, 60)
        with gold.open() as lines, work.open("w") as out:
            out.writelines(json.dumps(annotated(json.loads(line), chance)) + "\n" for line in lines)
        timed(installation, "import", "import", "notes", work)
        # Where a worker runs, it tokenizes documents as they arrive.
        timed(installation, "agreement, tokenizing too", "agreement", "notes")
        timed(installation, "agreement", "agreement", "notes")


if __name__ == "__main__":
    main()
