from itertools import groupby

import pytest

from annotation.domain.annotating import batches, ordering
from annotation.domain.annotating.batches import BatchFields
from annotation.domain.quality import checks, crosschecks, suspicions
from annotation.domain.setup import layers
from annotation.domain.taggers import lessons, loop, pretagging, uncertainty, versions
from annotation.domain.taggers.loop import LoopFields
from annotation.models import Role, Segmentation
from tests.building import add, annotate, member, run_jobs
from tests.datasets import finished
from tests.trips import evaluate, gold, served, suggested, train, trips

WAITING = "Ines flew to Oslo today."


def settle():
    """A new version makes the pre-tagging due."""
    run_jobs(routines=True)
    run_jobs(routines=True)


def names(layer):
    return [each.name + "*" * each.in_use for each in layer.taggers.order_by("id")]


def dated_trips(count, start=0):
    """As `trips`, but no two have the same text."""
    return [
        each | {"text": f"{each['text']} Day {each['id'][5:]}."} for each in trips(count, start)
    ]


def misleading(count):
    """Training gold with its labels swapped."""
    ids = (f"odd-{at}" for at in range(2 * count))
    learned = [name for name in ids if not lessons.is_held_out("", name)][:count]
    return [gold("[Ines|LOC] flew to [Oslo|PER] today.", id=name) for name in learned]


def test_it_trains_as_gold_grows_and_not_on_every_change(layer):
    add(layer, WAITING, *dated_trips(14))
    settle()
    assert names(layer) == []
    add(layer, *dated_trips(26, 14))
    settle()
    assert names(layer) == ["hmm-1*"]
    assert suggested(layer) == {WAITING: [("Ines", "PER"), ("Oslo", "LOC")]}
    add(layer, *dated_trips(2, 40))
    settle()
    assert names(layer) == ["hmm-1*"]
    add(layer, *dated_trips(20, 42))
    settle()
    assert names(layer) == ["hmm-1", "hmm-2*"]
    assert {span.origin for span in served(layer, member(layer, "a")).suggestions} == {"hmm-2"}
    first, second = (versions.learned_ids(each) for each in layer.taggers.order_by("id"))
    assert first == second & {f"trip-{at}" for at in range(40)}
    assert 0 < 40 - len(first) == layer.taggers.get(name="hmm-1").scores["documents"]
    assert [point.documents for point in versions.curve(layer)] == [len(first), len(second)]


def test_a_version_that_was_trained_only_to_be_scored_does_not_hold_it_up(layer):
    add(layer, WAITING, *trips(40), *trips(2, 40, split="test"))
    evaluate(layer)
    settle()
    assert names(layer) == ["hmm-1", "hmm-2*"]
    assert WAITING in suggested(layer)


def test_a_group_is_held_out_whole(layer):
    add(layer, *[each | {"group": f"claim-{at // 3}"} for at, each in enumerate(trips(90))])
    learned, held = (
        set(layer.tasks.filter(id__in=ids).values_list("document__group", flat=True))
        for ids in lessons.parted(layer)
    )
    assert held
    assert not held & learned


def test_a_held_out_copy_of_a_training_text_is_not_scored(layer):
    copies = [each | {"id": f"copy-{each['id']}", "split": "dev"} for each in dated_trips(40)]
    add(layer, WAITING, *(each | {"group": "one"} for each in dated_trips(39)), *copies)
    settle()
    assert versions.in_use(layer).scores["documents"] == 1
    assert train(layer)["dev"]["documents"] == 1


def test_a_worse_version_is_not_put_in_use(layer):
    add(layer, WAITING, *dated_trips(40))
    settle()
    add(layer, *misleading(80))
    settle()
    assert names(layer) == ["hmm-1*", "hmm-2"]
    kept, worse = layer.taggers.order_by("id")
    assert worse.note.startswith("Worse: ")
    assert worse.note.endswith(f"against {100 * kept.scores['entities']['f1']:.1f} for hmm-1.")
    assert kept.scores["documents"] == worse.scores["documents"]


def test_a_persons_choice_gives_way_only_on_enough_gold_that_is_new_to_it(layer):
    add(layer, WAITING, *misleading(20))
    train(layer)
    add(layer, *dated_trips(30))
    settle()
    assert names(layer) == ["hmm-1*", "hmm-2"]
    add(layer, *dated_trips(150, 30))
    settle()
    assert names(layer) == ["hmm-1", "hmm-2", "hmm-3*"]


def test_it_rests_when_it_is_off_or_nothing_is_left_to_annotate(layer):
    add(layer, *trips(40))
    settle()
    loop.change(layer=layer, fields=LoopFields(on=False))
    add(layer, WAITING)
    settle()
    assert names(layer) == []
    loop.change(layer=layer, fields=LoopFields(on=True, tagger="frequent"))
    settle()
    assert names(layer) == ["frequent-1*"]


def test_old_files_are_pruned_but_not_those_that_a_person_chose(layer, monkeypatch):
    monkeypatch.setattr(versions, "KEPT", 1)
    add(layer, *trips(200))
    train(layer, "rules", patterns="today\tORG")
    learned, held = lessons.parted(layer)
    layer.taggers.update(in_use=False)
    made = [loop.advance(layer, "hmm", learned, held, lambda _: None) for _ in range(3)]
    assert [each.kept for each in layer.taggers.order_by("id")] == [True, False, True, True]
    assert [versions.folder_of(each).exists() for each in made] == [False, True, True]


def test_the_head_of_the_queue_is_kept_tagged_in_rounds(layer, monkeypatch):
    for name, value in {"HEAD": 4, "PART": 2}.items():
        monkeypatch.setattr(pretagging, name, value)
    monkeypatch.setattr(loop, "ROUND_SECONDS", -1)
    layer.batches.update(order="import")
    add(layer, *[f"{at} in Oslo" for at in range(6)])
    train(layer, "rules", patterns="Oslo\tLOC")
    for count in (2, 4, 4):
        run_jobs(routines=True)
        assert [*suggested(layer)] == [f"{at} in Oslo" for at in range(count)]
    for name in "ab":
        annotate(layer, member(layer, name))
    settle()
    assert len(suggested(layer)) == 5


def test_it_leaves_imported_predictions_alone(layer):
    add(layer, gold("in [Oslo|ORG]"), use="suggestions")
    add(layer, WAITING, *trips(40))
    settle()
    assert suggested(layer)["in Oslo"] == [("Oslo", "ORG")]
    assert WAITING in suggested(layer)


def test_hidden_checks_get_suggestions_from_a_version_that_never_saw_them(layer):
    member(layer, "a")
    add(layer, WAITING, *trips(60))
    checks.set_rate(layer=layer, one_in=2, by=member(layer, "root", Role.ADMIN))
    finished(checks.restock.new(layer=layer))
    settle()
    version, hidden = versions.in_use(layer), checks.reserved(layer)
    assert version.suggestions.filter(task__in=hidden).count() == hidden.count() > 0
    assert versions.learned_ids(version).isdisjoint(each.document.external_id for each in hidden)


def in_order(layer):
    queue = layer.tasks.filter(state="open").order_by("position", "id")
    return list(queue.values_list("document__group", "document__time"))


@pytest.fixture
def claims(layer):
    """Claims of two notes each, the later one first. A tagger doubts only the last claim."""
    batches.change(batch=layers.main_batch(layer), fields=BatchFields(order="uncertain"))
    notes = [
        {"id": f"{at}/{day}", "group": f"claim-{at}", "time": f"2026-06-0{day}", "text": text}
        for at, text in enumerate(["Mira flew to Oslo today."] * 7 + ["Zed Quon met Yi at Umm Xa"])
        for day in (2, 1)
    ]
    add(layer, *notes)
    settle()
    return layer


def test_the_default_order_turns_random_once_a_tagger_is_in_use(layer):
    notes = [(f"claim-{at}", f"2026-06-0{day}") for at in range(12) for day in (1, 2)]
    add(layer, *[{"text": "in Oslo", "group": group, "time": time} for group, time in notes])
    settle()
    assert in_order(layer) == notes
    train(layer, "rules", patterns="Oslo\tLOC")
    settle()
    shuffled = in_order(layer)
    assert shuffled != notes == sorted(shuffled, key=notes.index)
    assert shuffled[1::2] == [(group, "2026-06-02") for group, _ in shuffled[::2]]


@pytest.mark.parametrize("size", [1, 2], ids=["documents", "groups"])
def test_the_shuffle_keeps_in_front_what_waits_for_a_second_annotator(layer, size):
    groups = [f"claim-{at // size}" if size > 1 else "" for at in range(40)]
    add(layer, *[{"id": f"n{at}", "text": "Oslo", "group": each} for at, each in enumerate(groups)])
    first = member(layer, "a")
    for _ in range(5):
        annotate(layer, first)
    train(layer, "rules", patterns="Oslo\tLOC")
    settle()
    queue = [int(task.document.external_id[1:]) for task in layer.tasks.queued()]
    front = 4 + size  # the last group is begun, though not all of it
    assert sorted(queue[:front]) == list(range(front))
    assert queue[front:] != sorted(queue[front:])


def test_the_gold_is_checked_by_itself_once_the_first_suggestions_are_in(layer):
    add(layer, WAITING, *trips(100))
    settle()
    assert (WAITING in suggested(layer), crosschecks.ROUTINE.latest(layer)) == (True, None)
    settle()
    assert crosschecks.ROUTINE.latest(layer).result["documents"] == 100


def test_doubtful_groups_come_first_whole_and_in_time_order(claims):
    annotate(claims, member(claims, "a"))
    add(claims, *trips(40))
    settle()
    add(claims, {"text": "Late", "group": "claim-7", "time": "2026-05-01"})
    settle()
    groups = [
        (name, [time for _, time in notes])
        for name, notes in groupby(in_order(claims), lambda x: x[0])
    ]
    assert [name for name, _ in groups[:2]] == ["claim-0", "claim-7"]  # the first has been begun
    assert len(groups) == 8
    assert all(times == sorted(times) for _, times in groups)


def test_the_tagger_has_no_say_in_where_a_test_document_stands(claims):
    claims.project.documents.filter(external_id="7/2").update(split="test")
    add(claims, *trips(40, split="train"))
    train(claims)
    version, batch = versions.in_use(claims), layers.main_batch(claims)
    positions = dict(claims.tasks.values_list("id", "position"))
    places = []
    for text in ("Zed Quon met Yi at Umm Xa", "Mira flew to Oslo today."):
        claims.project.documents.filter(group="claim-7").update(text=text)
        Segmentation.objects.all().delete()
        ordering.move(positions)
        uncertainty.reorder(batch, version)
        places.append([name for name, _ in in_order(claims)].index("claim-7"))
    assert places[0] == places[1]


def test_a_long_queue_is_sampled_from_end_to_end(layer, monkeypatch):
    monkeypatch.setattr(uncertainty, "STRETCH", 2)
    add(layer, *trips(20), *[f"Note {at}" for at in range(100)])
    train(layer)
    before = dict(layer.tasks.values_list("id", "position"))
    weighed = uncertainty.reorder(layers.main_batch(layer), versions.in_use(layer))
    after = dict(layer.tasks.values_list("id", "position"))
    assert 20 < weighed <= 38
    assert sorted(after.values()) == sorted(before.values())
    assert any(after[pk] != before[pk] for pk in sorted(before)[60:])


def test_a_tagger_finds_a_planted_error_in_the_gold(layer):
    add(layer, *trips(100), gold("[Mira|PER] flew to Oslo today.", id="wrong"))
    assert finished(crosschecks.check_gold.new(layer=layer)).result["found"] == 1
    (found,) = suspicions.waiting(layer)
    assert (found.source, found.task.document.external_id) == ("tagger", "wrong")
    assert [(s.start, s.end, s.label) for s in layer.label_set.unpack(found.suggested)] == [
        (13, 17, "LOC")
    ]
