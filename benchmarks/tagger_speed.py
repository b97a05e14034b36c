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
    for name in FILES:
        train, test = corpus(name)
        tokens = sum(len(record.tokens or ()) for record in test)
        for title, fit in (
            ("crf", lambda records: learn("crf", records).tag),
            ("python-crfsuite, usual", lambda records: Crfsuite(records).tags),
            ("python-crfsuite, lean", lambda records: Crfsuite(records, lean=True).tags),
        ):
            training, tag = timed(fit, train)
            speed = tokens / min(timed(tag, test)[0] for _ in range(9))
            print(f"{name:14}{title:24}trains in {training:4.1f} s, {speed:9,.0f} tokens a second")


if __name__ == "__main__":
    main()
