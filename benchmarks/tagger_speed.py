"""The crf tagger against python-crfsuite, in CPU time. Run it with OMP_NUM_THREADS=1.

Both start from tokenized records and build their features inside the timing. Ours goes on to
spans with confidences, and the peer stops at tags.
"""

import time
from collections.abc import Callable
from typing import Any

from benchmarks.tagger_corpora import FILES, corpus
from benchmarks.tagger_peers import Crfsuite
from tagging.taggers import learn


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def main() -> None:
    learn("crf", corpus("wnut17")[0][:20])  # imports are not training
    print(f"{'':14}{'training, s':>16}{'thousand tokens a second':>32}")
    print(f"{'':14}{'crf':>8}{'peer':>8}{'crf':>16}{'peer':>8}{'ratio':>8}")
    for name in FILES:
        train, test = corpus(name)
        (our_time, ours), (their_time, theirs) = timed(learn, "crf", train), timed(Crfsuite, train)
        tokens = sum(len(record.tokens or ()) for record in test) / 1000
        rounds = [(timed(ours.tag, test)[0], timed(theirs.tags, test)[0]) for _ in range(9)]
        fast, slow = (tokens / min(times) for times in zip(*rounds, strict=True))
        print(f"{name:14}{our_time:8.1f}{their_time:8.1f}{fast:16.0f}{slow:8.0f}{fast / slow:8.1f}")


if __name__ == "__main__":
    main()
