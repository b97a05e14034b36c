import json
import random
from collections import Counter
from itertools import combinations, permutations

import krippendorff
import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.metrics import cohen_kappa_score

from tagging.metrics.agreement import agreement, agreement_by_slice, examples
from tagging.records import Record, Work
from tagging.spans import Span
from tests.corpora import corpus
from tests.tagging.metrics.tagged import annotated, random_tags, record, spans

CORRECTED = ("token_kappa", "fleiss_kappa", "token_alpha")


def crowd(seed, names, fewest):
    rng = random.Random(seed)
    groups = (rng.sample(names, rng.randint(fewest, len(names))) for _ in range(30))
    return [{name: random_tags(rng, 6) for name in group} for group in groups]


def test_nothing_in_common_is_not_defined():
    result = agreement([annotated(a="B-LOC O"), annotated(b="B-LOC O")])
    assert (result["documents"], result["pairs"]) == (0, [])
    for key in ("span_f1", "span_f1_interval", "mean_pair_f1", "unitizing_alpha", *CORRECTED):
        assert result[key] is None


def test_degenerate_agreement():
    same = agreement([annotated(a="B-LOC", b="B-LOC")])
    assert [same[key] for key in ("span_f1", *CORRECTED)] == [1, None, None, None]
    missed = agreement([annotated(a="B-LOC", b="O")])
    assert (missed["span_f1"], missed["documents"]) == (0, 1)


def test_drafts_and_hidden_checks_do_not_count():
    works = [Work("a", []), Work("b", [], state="draft"), Work("c", [], check=True)]
    assert agreement([record("O", annotations=works)])["documents"] == 0


def test_unsure_is_counted_apart():
    unsure = Work("b", [*spans("B-A O O"), Span(6, 8, None, unknown=True)])
    result = agreement([record("O O O", annotations=[Work("a", spans("B-A O B-B")), unsure])])
    assert [result[key] for key in ("span_f1", "unitizing_alpha", *CORRECTED)] == [1] * 5
    assert result["kinds"]["unsure"] == {"count": 1, "share": 1}


def test_a_label_that_one_was_not_asked_is_no_disagreement():
    works = [Work("a", spans("B-A O B-B")), Work("b", spans("B-A O O"), unasked=("B",))]
    result = agreement([record("O O O", annotations=works)])
    assert [result[key] for key in ("span_f1", "unitizing_alpha", *CORRECTED)] == [1] * 5


def test_values_are_compared_where_the_spans_agree():
    first, second, bare = spans("B-A B-A B-A")
    works = [
        Work(name, [replace(first, value=1), replace(second, value=name), bare]) for name in "ab"
    ]
    result = agreement([record("O O O", annotations=works)])
    assert (result["span_f1"], result["values"]) == (1, {"agreement": 0.5, "compared": 2})
    assert [each["kind"] for each in examples(record("O O O", annotations=works))] == ["value"]


def test_nested_spans_agree_in_any_order():
    nested = [Span(0, 8, "A"), Span(3, 5, "A"), Span(3, 5, "B")]
    works = [Work("a", nested), Work("b", nested[::-1])]
    result = agreement([record("O O O O", annotations=works)])
    assert [result[key] for key in ("span_f1", "unitizing_alpha", *CORRECTED)] == [1] * 5


@pytest.mark.parametrize("seed", range(4))
def test_two_annotators_give_cohens_kappa(seed):
    rows = crowd(seed, ["a", "b"], 2)
    tags = (" ".join(row[name] for row in rows).split() for name in "ab")
    result = agreement(annotated(**row) for row in rows)
    assert result["token_kappa"] == pytest.approx(cohen_kappa_score(*tags))


@pytest.mark.parametrize("seed", range(4))
def test_a_changing_crowd_equals_the_oracles(seed):
    rows = crowd(seed, list("abcd"), 1)
    result = agreement(annotated(**row) for row in rows)
    codes = {"O": 0, "B-A": 1, "I-A": 2, "B-B": 3, "-": np.nan}
    data = [[codes[t] for row in rows for t in row.get(name, "- " * 6).split()] for name in "abcd"]
    oracle = krippendorff.alpha(data, level_of_measurement="nominal")
    assert result["token_alpha"] == pytest.approx(oracle)
    sides = [
        (set(spans(a)), set(spans(b))) for row in rows for a, b in permutations(row.values(), 2)
    ]
    total = sum(len(a) for a, _ in sides)
    assert result["span_f1"] == pytest.approx(sum(len(a & b) for a, b in sides) / total)
    near = sum(
        any(s.label == t.label and s.start < t.end and t.start < s.end for t in b)
        for a, b in sides
        for s in a
    )
    assert result["overlap_f1"] == pytest.approx(near / total)


def test_fleiss_kappa_of_the_usual_worked_example():
    counts = "0 0 0 0 14,0 2 6 4 2,0 0 3 5 6,0 3 9 2 0,2 2 8 1 1,7 7 0 0 0,3 2 6 3 0,2 5 3 2 2"
    records = []
    for row in f"{counts},6 5 2 1 0,0 2 2 3 7".split(","):
        tags = [f"S-{at}" for at, times in enumerate(row.split()) for _ in range(int(times))]
        rated = annotated(**{f"r{at}": tag for at, tag in enumerate(tags)})
        records.append(replace(rated, token_tags=True))
    assert agreement(records)["fleiss_kappa"] == pytest.approx(0.210, abs=5e-4)


def test_nominal_alpha_of_krippendorffs_four_observers():
    """Computing Krippendorff's Alpha-Reliability (2011), example C."""
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    records = [
        annotated(**{n: f"S-{v}" for n, v in zip("abcd", unit, strict=True) if v != "."})
        for unit in zip(*rows, strict=True)
    ]
    assert agreement(records)["token_alpha"] == pytest.approx(0.743, abs=5e-4)


def test_unitizing_alpha_of_krippendorffs_example():
    """Content Analysis (2004), page 254, with its continuum moved to start at 0."""
    both = [Span(30, 90, "k"), Span(150, 200, "k")]
    works = [
        Work("i", [*both, Span(75, 145, "c"), Span(220, 250, "c")]),
        Work("j", [*both, Span(70, 150, "c"), Span(205, 225, "c"), Span(250, 270, "c")]),
    ]
    result = agreement([Record(text="x" * 300, tokens=[(0, 300)], annotations=works)])
    assert result["labels"]["c"]["unitizing_alpha"] == pytest.approx(0.7286, abs=1e-4)
    assert result["labels"]["k"]["unitizing_alpha"] == 1
    assert result["unitizing_alpha"] == pytest.approx(0.859, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_unitizing_alpha_equals_its_definition_over_sections(seed):
    rng = random.Random(seed)
    document = annotated(**{name: random_tags(rng, 25) for name in "abc"})
    length, sections = len(document.text), []
    for work in document.annotations:
        edges = [edge for s in work.spans if s.label == "A" for edge in (s.start, s.end)]
        ends = zip([0, *edges], [*edges, length], strict=True)
        sections.append([(start, end, at % 2) for at, (start, end) in enumerate(ends)])
    observed = 0
    for ours, theirs in combinations(sections, 2):
        for (s, e, unit), (t, f, other) in ((a, b) for a in ours for b in theirs):
            if unit and other and s < f and t < e:
                observed += (s - t) ** 2 + (e - f) ** 2
            observed += (e - s) ** 2 * (unit and not other and t <= s and e <= f)
            observed += (f - t) ** 2 * (other and not unit and s <= t and f <= e)
    units, gaps = ([e - s for each in sections for s, e, u in each if u == kind] for kind in (1, 0))
    placed = sum(
        (len(units) - 1) / 3 * (2 * n**3 - 3 * n**2 + n)
        + n**2 * sum(gap - n + 1 for gap in gaps if gap >= n)
        for n in units
    )
    expected = 2 / length * placed / (3 * length * (3 * length - 1) - sum(n * n - n for n in units))
    oracle = 1 - 2 * observed / (6 * length**2) / expected
    assert agreement([document])["labels"]["A"]["unitizing_alpha"] == pytest.approx(oracle)


def test_a_slice_is_the_agreement_of_its_records():
    records = [annotated(**row) for row in crowd(0, list("abc"), 2)]
    whole, slices = agreement_by_slice(
        (each, [("batch", at % 2), ("version", at % 3)]) for at, each in enumerate(records)
    )
    for found, part in ((whole, records), (slices["batch", 1], records[1::2])):
        expected = agreement(part)
        for key in ("span_f1", "span_f1_interval", "unitizing_alpha", "overlap_f1", *CORRECTED):
            assert found[key] == pytest.approx(expected[key])
    assert json.loads(json.dumps(whole)) == whole


def test_every_count_opens_its_examples():
    records = [annotated(**row) for row in crowd(1, list("abc"), 2)]
    result = agreement(records)

    def behind(**number):
        return [each for document in records for each in examples(document, **number)]

    for kind, row in result["kinds"].items():
        assert len(behind(kind=kind)) == row["count"]
    cells = Counter({(cell["a"], cell["b"]): cell["count"] for cell in result["confusion"]})
    assert len(behind(cell=("A", "A"))) == cells["A", "A"] > 0
    assert len(behind(cell=("B", "A"))) == cells["A", "B"] > 0
    apart = [span for each in behind(label="B") for span in each["a_spans"] + each["b_spans"]]
    spans_of_b = sum(span["label"] == "B" for span in apart) + 2 * cells["B", "B"]
    assert spans_of_b == result["labels"]["B"]["spans"]
    assert {(each["a"], each["b"]) for each in behind(pair=("c", "a"))} == {("a", "c")}


def test_the_published_mean_over_pairs_of_a_brat_project():
    works = {}
    for path in corpus("multi-bratiaa/project").glob("*/*.ann"):
        fields = (line.split("\t")[1].split() for line in path.read_text().splitlines())
        marked = [Span(int(start), int(end), label) for label, start, end in fields]
        text = path.with_suffix(".txt").read_text()
        works.setdefault(text, []).append(Work(path.parent.name, marked))
    result = agreement(Record(text=t, tokens=[], annotations=each) for t, each in works.items())
    assert result["mean_pair_f1"] == pytest.approx(0.89035, abs=1e-5)
