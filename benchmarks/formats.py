"""Reading and writing CoNLL, without a database: python -m benchmarks.formats [MILLIONS]"""

import resource
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks import corpora
from tagging.formats import Entry, ReadOptions, WriteOptions, read, write


def main() -> None:
    millions = float(sys.argv[1]) if len(sys.argv) > 1 else 1
    sample = corpora.records("wnut17/wnut17train.conll")
    tokens = sum(len(record.words()) for record in sample)
    copies = round(millions * 1e6 / tokens)
    with TemporaryDirectory() as folder:
        path = Path(folder, "big.conll")
        started = process_time()
        repeated = islice(cycle(sample), copies * len(sample))
        written = write(repeated, path, WriteOptions("conll")).documents
        writing, started = process_time() - started, process_time()
        assert sum(isinstance(item, Entry) for item in read([path], ReadOptions())) == written
        reading = process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{copies * tokens:,} tokens in {written:,} documents, peak memory {peak:.0f} MB")
    print(f"read {reading:.2f} s, written and verified {writing:.2f} s of CPU")


if __name__ == "__main__":
    main()
