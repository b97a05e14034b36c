import random

import pytest
from msgspec.structs import replace

from tagging import gold
from tagging.proposals import propose
from tagging.proposals.sites import joined, survey
from tagging.proposals.table import Table
from tagging.records import Record, Ruling, Work
from tagging.spans import Span, first_overlap
from tests.tagging.metrics.tagged import annotated, record, spans

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def outcome(document):
    marks = {work.annotator: work.spans for work in document.submitted()}
    imported = None if document.derived else document.spans
    return gold.settle(marks, wanted=document.wanted, imported=imported, rulings=document.decisions)


def decided(document, answer, *, overlap=False, **fields):
    """With its first conflict decided."""
    now = outcome(document)
    ruling = gold.rule(answer, instead_of=now.disputes[0].spans, outcome=now, overlap=overlap)
    return replace(document, decisions=[*document.decisions, replace(ruling, **fields)])


def marked(length, **marks):
    works = [Work(name, list(each)) for name, each in marks.items()]
    return record("O " * length, spans=None, annotations=works)


def last(records, overlap=False):
    return propose(records, overlap=overlap).open[-1]


SPLIT = annotated(a="B-LOC O", b="B-LOC O", c="B-ORG O")
ORG, LOC = tuple(spans("B-ORG")), tuple(spans("B-LOC"))


def test_nothing_to_propose():
    waiting = replace(SPLIT, wanted=4)
    for records in ([], [record("B-A")], [annotated(a="B-A", b="B-A")], [waiting]):
        proposals = propose(records, overlap=False)
        assert (proposals.open, proposals.expected_wrong, proposals.checked) == ([], 0, False)


def test_one_document_follows_its_majority():
    proposal = last([record("O"), SPLIT])
    assert (proposal.record, proposal.start, proposal.end, proposal.spans) == (1, 0, 2, LOC)
    assert last([annotated(a="B-A O", b="O O", c="O O")]).spans == ()


def test_decisions_outweigh_the_majority():
    proposals = propose([decided(SPLIT, ORG)] * 8 + [SPLIT], overlap=False)
    assert (proposals.open[0].spans, proposals.taught) == (ORG, 8)


def test_decisions_can_teach_a_reading_that_nobody_chose():
    titled, name = annotated(a="B-PER I-PER O", b="O O O"), spans("O B-PER")
    assert last([decided(titled, name)] * 10 + [titled]).spans == tuple(name)


def test_bulk_and_unknown_decisions_do_not_teach():
    unknown = [Span(0, 2, None, unknown=True)]
    for settled in (decided(SPLIT, ORG, bulk=True), decided(SPLIT, unknown)):
        proposals = propose([settled] * 8 + [SPLIT], overlap=False)
        assert (proposals.open[0].spans, proposals.taught) == (LOC, 0)


def test_a_superseded_decision_does_not_teach():
    first = decided(SPLIT, ORG)
    for bulk in (True, False):
        change = Ruling(0, 2, spans=list(LOC), weighed=list(ORG), bulk=bulk)
        changed = replace(first, decisions=[*first.decisions, change])
        assert last([changed] * 8 + [SPLIT]).spans == LOC


def test_imported_gold_teaches_but_derived_gold_does_not():
    imported = replace(SPLIT, spans=list(ORG))
    assert last([imported] * 8 + [SPLIT]).spans == ORG
    assert last([replace(imported, derived=True)] * 8 + [SPLIT]).spans == LOC


def test_a_decision_stands_against_a_late_annotation():
    first = decided(SPLIT, ORG)
    late = replace(first, annotations=[*first.annotations, Work("d", spans("B-PER I-PER"))])
    assert last([late]).spans == ORG


def test_whose_values_to_believe_is_learned():
    ours, theirs = (Span(0, 2, "DATE", value=value) for value in ("2026-03-04", "2026-04-03"))
    document = marked(2, a=[ours], b=[theirs])
    assert last([document]).confidence < 0.5
    taught = last([decided(document, [theirs])] * 20 + [document])
    assert taught.spans == (theirs,)
    assert taught.confidence > 0.8


def test_unsure_marks_give_a_plain_proposal():
    unsure = [Span(0, 2, None, unknown=True)]
    assert last([marked(9, a=unsure, b=LOC, c=[replace(LOC[0], unknown=True)])]).spans == LOC
    assert last([marked(2, a=unsure)])[3:5] == ((), 0)


def test_two_drawings_of_one_thing_are_not_proposed_together():
    whole, age, person = Span(0, 14, "AGE"), Span(0, 2, "AGE"), Span(6, 14, "PER")
    shorter = Span(9, 14, "PER")
    sites = survey(marked(9, a=[whole, person], b=[age, shorter], c=[age, person])).sites
    assert joined([age, shorter, person], sites) == (age, person)


def test_a_label_is_proposed_inside_itself_where_annotators_drew_it_so():
    both = (Span(0, 8, "ORG"), Span(6, 8, "ORG"))
    documents = [marked(9, a=both, b=both, c=both)] * 3 + [marked(9, a=both, b=both, c=[])]
    assert last(documents, overlap=True).spans == both


def test_a_nested_reading_is_proposed_whole():
    both = (Span(0, 8, "ORG"), Span(6, 8, "LOC"))
    documents = [marked(9, a=both, b=both, c=both)] * 3 + [marked(9, a=both, b=both, c=[])]
    assert last(documents, overlap=True).spans == both


def test_a_token_layer_breaks_a_tie_by_the_word():
    agreed = annotated(a="S-NOUN S-VERB", b="S-NOUN S-VERB")
    tie = annotated(a="S-NOUN S-NOUN", b="S-VERB S-VERB")
    documents = [replace(each, token_tags=True) for each in [agreed] * 5 + [tie]]
    found = [each.spans for each in propose(documents, overlap=False).open]
    assert found == [(span,) for span in agreed.annotations[0].spans]


@pytest.mark.parametrize("token_tags", [True, False])
def test_doubt_about_a_label_is_not_taken_for_no_entity(token_tags):
    rng = random.Random(0)

    def tags():
        return " ".join(f"S-{rng.randrange(10) if rng.random() < 0.1 else at}" for at in range(10))

    documents = [replace(annotated(a=tags(), b=tags()), token_tags=token_tags) for _ in range(200)]
    proposals = propose(documents, overlap=False).open
    assert all(each.spans for each in proposals)
    # Now and then both annotators are wrong.
    right = sum(each.spans[0].label == str(each.start // 3) for each in proposals)
    assert right > 0.95 * len(proposals)


def test_a_long_conflict_with_many_labels_has_few_candidates():
    short = [Span(3 * at, 3 * at + 2, f"L{at}") for at in range(300)]
    table = Table([survey(marked(300, a=short, b=[Span(0, 899, "ALL")]))], overlap=False)
    assert len(table.candidates.site) < 30 * 300


def test_an_edge_inside_a_token_is_kept():
    digits = [Span(3, 7, "ID")]
    works = [Work("a", digits), Work("b", digits), Work("c", [Span(0, 8, "ID")])]
    document = Record(text="ref4471x ok", tokens=[(0, 8), (9, 11)], annotations=works)
    assert last([document]).spans == tuple(digits)


def test_the_queue_asks_about_each_phrase_once_before_any_twice():
    documents = [annotated(a="B-A O", b="B-B O")] * 3 + [annotated(a="O B-A", b="O B-B")] * 3
    queue = sorted(propose(documents, overlap=False).open, key=lambda each: each.priority)
    assert {each.start for each in queue[:2]} == {0, 3}


def random_spans(rng, overlap):
    found = []
    for _ in range(rng.randrange(5)):
        start = rng.randrange(12)
        edges = 3 * start + rng.choice([0, 0, 1]), 3 * rng.randint(start + 1, 12) - 1
        unsure = rng.random() < 0.1
        label = None if unsure and rng.random() < 0.5 else f"L{rng.randrange(300)}"
        span = Span(*edges, label, unknown=unsure, value=rng.choice([None, 1, 2]))
        if overlap or not first_overlap([*found, span]):
            found.append(span)
    return found


@pytest.mark.parametrize("overlap", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_any_layer_gets_one_legal_proposal_a_conflict(seed, overlap):
    rng = random.Random(seed)
    documents = []
    for _ in range(rng.choice([1, 2, 30])):
        names = rng.sample("abcde", rng.randint(1, 4))
        document = marked(12, **{name: random_spans(rng, overlap) for name in names})
        while outcome(document).disputes and rng.random() < 0.4:
            document = decided(document, random_spans(rng, overlap), overlap=overlap)
        if rng.random() < 0.2:
            late = Work("late", random_spans(rng, overlap))
            document = replace(document, annotations=[*document.annotations, late])
        documents.append(document)
    proposals = propose(documents, overlap=overlap).open
    disputes = [(at, d.start, d.end) for at, r in enumerate(documents) for d in outcome(r).disputes]
    assert [each[:3] for each in proposals] == disputes
    assert len({each.priority for each in proposals}) == len(proposals)
    for each in proposals:
        assert 0 <= each.confidence < 1
        assert all(each.start <= span.start < span.end <= each.end for span in each.spans)
        assert overlap or not first_overlap(each.spans)
    assert propose(documents, overlap=overlap).open == proposals
