import pytest

from benchmarks.simulation import Adjudication, annotate
from tagging.proposals import propose
from tests.corpora import corpus
from tests.tagging.formats.samples import records_in


def test_the_crowd_reaches_its_bars_with_few_decisions():
    run = Adjudication(
        records_in(corpus("crowd-ner/annotations.jsonl")),
        records_in(corpus("crowd-ner/gold.jsonl")),
    )
    assert run.f1(run.majority()) == pytest.approx(0.6518, abs=1e-4)
    proposals = propose(run.records, overlap=False)
    assert run.f1(proposals.open) > 0.774
    assert not proposals.checked
    for _ in range(4):
        run.follow(proposals, 50)
        proposals = propose(run.records, overlap=False)
    assert proposals.checked
    assert run.f1(proposals.open) > 0.85
    confident = [run.is_right(each) for each in proposals.open if each.confidence >= 0.9]
    assert sum(confident) > 0.9 * len(confident) > 1000
    wrong = sum(not run.is_right(each) for each in proposals.open)
    assert proposals.expected_wrong == pytest.approx(wrong, rel=0.4)
    for _ in range(3):
        run.follow(proposals, 150)
        proposals = propose(run.records, overlap=False)
    assert run.f1(proposals.open) > 0.9


@pytest.mark.parametrize("error_rates", [(0.1, 0.1), (0.1, 0.1, 0.1), (0.03, 0.03, 0.03)])
def test_careful_annotators_never_do_better_by_majority(error_rates):
    experts = records_in(corpus("ncbi-disease/conll/test.tsv"))
    run = Adjudication(annotate(experts, error_rates, seed=0), experts)
    for _ in range(2):
        proposals = propose(run.records, overlap=False)
        assert run.f1(proposals.open) >= run.f1(run.majority())
        run.follow(proposals, 25)
