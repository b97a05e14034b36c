from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.errors import InputError
from tagging.splits import Frozen, Member, assign, edges_of

CLAIMS = [Member((day, n), f"c{day}", f"2026-06-{day}") for day in range(10, 30) for n in (0, 1)]


def frozen(members, **shares):
    splits = assign(members, **shares)
    return as_they_are([member._replace(split=splits[member.key]) for member in members])


def as_they_are(members):
    splits = Frozen(edges_of(members))
    splits.learn(members)
    return splits


def test_the_latest_groups_are_the_test_set_whenever_their_last_note_came():
    splits = assign([*CLAIMS, Member((10, 2), "c10", "2026-12-01"), Member((1, 0))])
    days = {name: {day for (day, _), s in splits.items() if s == name} for name in splits.values()}
    assert days == {"test": {28, 29}, "dev": {26, 27}, "train": {1, *range(10, 26)}}


def test_without_times_the_seed_decides_and_the_order_of_documents_does_not():
    members = [Member(key) for key in range(200)]
    splits = assign(members, test=0.2, seed=1)
    assert Counter(splits.values()) == {"train": 140, "dev": 20, "test": 40}
    assert splits == assign(members[::-1], test=0.2, seed=1) != assign(members, test=0.2, seed=2)


@given(st.lists(st.integers(1, 30), min_size=3, max_size=12), st.floats(0.01, 0.49))
def test_groups_stay_whole_and_no_split_is_empty(sizes, share):
    members = [Member((g, n), str(g)) for g, size in enumerate(sizes) for n in range(size)]
    splits = assign(members, test=share, dev=share)
    assert len(splits) == len(members)
    assert len({(group, split) for (group, _), split in splits.items()}) == len(sizes)
    assert set(splits.values()) == {"train", "dev", "test"}


def test_impossible_splits_are_refused():
    for test in (0.9, -0.1, float("nan")):
        with pytest.raises(InputError, match="shares"):
            assign(CLAIMS, test=test)
    with pytest.raises(InputError, match="at least 3 groups"):
        assign(CLAIMS[:4])


@pytest.mark.parametrize(
    ("group", "time", "split"),
    [
        ("c10", "2027-01-01", "train"),
        ("c29", "2020-01-01", "test"),
        ("new", "2026-07-01", "held"),
        ("new", "2026-06-28T12:00", "held"),
        ("new", "2026-06-27", "dev"),
        ("new", "2026-06-01", "train"),
        ("", None, "held"),
    ],
)
def test_a_late_document_follows_its_group_or_its_time(group, time, split):
    assert frozen(CLAIMS).place([Member("late", group, time)]) == {"late": split}


def test_a_new_group_stays_together_across_batches():
    splits = frozen(CLAIMS)
    first = splits.place([Member(1, "new", "2027-01-01"), Member(2, "new", "2020-01-01")])
    assert first == {1: "train", 2: "train"}
    assert splits.place([Member(3, "new", "2027-01-01")]) == {3: "train"}


def test_splits_that_were_not_made_by_time_hold_only_what_is_newer_than_test():
    known = [("2026-01-01", "test"), ("2026-03-01", "train"), ("2026-06-01", "test")]
    splits = as_they_are([Member(time, "", time, split) for time, split in known])
    late = [Member(1, "", "2026-04-01"), Member(2, "", "2026-07-01"), Member(3)]
    assert splits.place(late) == {1: "train", 2: "held", 3: "train"}


def test_a_project_without_splits_gives_none():
    assert as_they_are(CLAIMS).place([Member(1, "c10", "2026-01-01")]) == {1: ""}
