"""Agreement on tokens, corrected for chance. Each measure is None where chance explains it all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from tagging.metrics.rates import share

Table = Counter[tuple[str, str]]  # how many tokens got each pair of tags from two annotators
# Each pair's table, apart for documents with different numbers of annotators: (a, b, number).
Tables = Mapping[tuple[str, str, int], Table]


def cohen(tables: Iterable[Table]) -> float | None:
    """Cohen's kappa. Several pairs are pooled, each with its own chance agreement (Conger's)."""
    tokens = agreed = 0
    expected = 0.0
    for table in filter(None, tables):
        first: Counter[str] = Counter()
        second: Counter[str] = Counter()
        for (ours, theirs), count in table.items():
            first[ours] += count
            second[theirs] += count
            agreed += count * (ours == theirs)
        tokens += table.total()
        expected += sum(count * second[tag] for tag, count in first.items()) / table.total()
    return share(agreed - expected, tokens - expected)


def fleiss(tables: Tables) -> float | None:
    """Fleiss's kappa: each token weighs the same, however many annotators saw it."""
    agreed, tags = _coincide((table, 1 / (m * (m - 1))) for (*_, m), table in tables.items())
    if len(tags) < 2:
        return None
    total = sum(tags)
    expected = sum((weight / total) ** 2 for weight in tags)
    return (agreed / total - expected) / (1 - expected)


def alpha(tables: Tables) -> float | None:
    """Krippendorff's nominal alpha: each tag given weighs the same."""
    agreed, tags = _coincide((table, 1 / (m - 1)) for (*_, m), table in tables.items())
    if len(tags) < 2:
        return None
    total = sum(tags)
    return 1 - (total - 1) * (total - agreed) / (total**2 - sum(weight**2 for weight in tags))


def _coincide(tables: Iterable[tuple[Table, float]]) -> tuple[float, list[float]]:
    """The trace and the margins of the weighted coincidence matrix."""
    agreed = 0.0
    tags: dict[str, float] = defaultdict(float)
    for table, weight in tables:
        for (ours, theirs), count in table.items():
            tags[ours] += weight * count
            tags[theirs] += weight * count
            agreed += 2 * weight * count * (ours == theirs)
    return agreed, list(tags.values())
