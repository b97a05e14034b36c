from tagging.selection import by_uncertainty
from tagging.taggers import learn
from tests.tagging.taggers.notes import TRIPS, note

KNOWN = note("Mira flew to Oslo today.")
STRANGE = [note("Zorvik Kaunas Tartu Quill"), note("Perhaps Nadia left Turku")]


def test_doubtful_records_come_first_and_a_repeat_waits_for_the_others():
    records = [KNOWN, note(""), *STRANGE, *STRANGE]
    order = by_uncertainty(records, learn("crf", TRIPS))
    assert (sorted(order[:2]), order[2]) == ([2, 3], 0)
    assert sorted(order) == list(range(6))


def test_the_tagger_has_no_say_in_when_test_records_come():
    texts = [KNOWN.text, *(record.text for record in STRANGE)] * 4
    records = [note(text, split=split) for text in texts for split in ("train", "test")]
    first, second = (by_uncertainty(records, learn(name, TRIPS)) for name in ("crf", "rules"))
    assert first != second
    assert [at if at % 2 else None for at in first] == [at if at % 2 else None for at in second]
    assert any(at % 2 for at in first[:12])


def test_nothing_to_label_has_no_order():
    assert by_uncertainty([], learn("hmm", TRIPS)) == []
