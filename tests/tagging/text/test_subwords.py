import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.records import Record
from tagging.schemes import SCHEMES, Chunk, decode
from tagging.spans import Span
from tagging.text.segmentation import Segmenter
from tagging.text.subwords import Subwords

BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"


def from_hub(name):
    try:
        hf_hub_download(name, "tokenizer.json")
    except Exception as error:
        pytest.skip(f"the Hugging Face hub cannot be reached: {error}")
    return Subwords.load(name)


@pytest.fixture(scope="module", params=[BERT, ROBERTA, "FacebookAI/xlm-roberta-base"])
def model(request):
    return from_hub(request.param)


@pytest.fixture(scope="module")
def bert():
    return from_hub(BERT)


def cut(model, text, spans=(), scheme="bio", steps=(), **options):
    aligned = Aligned(Segmenter(steps).record(Record(text=text)), spans)
    chunks = [Chunk(*at, span.label) for at, span in zip(aligned.ranges, spans, strict=True)]
    return model.windows(aligned, SCHEMES[scheme].encode(chunks, len(aligned.tokens)), **options)


def rebuilt(windows):
    """The source spans, where each word has the tag of its first piece."""
    words = {}
    for window in windows:
        for (start, end), word, tag in zip(window.offsets, window.words, window.tags, strict=True):
            if word is not None:
                words.setdefault(word, {"start": start, "tag": tag})["end"] = end
    words = list(words.values())
    chunks = decode([word["tag"] for word in words])
    return [Span(words[a]["start"], words[b - 1]["end"], label) for a, b, label in chunks]


def test_only_a_words_first_piece_is_tagged(bert):
    (window,) = cut(bert, "to Zorvik", [Span(3, 9, "LOC")])
    assert window.pieces == ["[CLS]", "to", "z", "##or", "##vik", "[SEP]"]
    assert window.offsets == [(0, 0), (0, 2), (3, 4), (4, 6), (6, 9), (0, 0)]
    assert window.words == [None, 0, 1, 1, 1, None]
    assert window.tags == [None, "O", "B-LOC", None, None, None]


@pytest.mark.parametrize(("scheme", "prefixes"), [("bio", "BII"), ("bioes", "BIE"), ("io", "III")])
def test_propagated_tags_stay_legal_in_their_scheme(bert, scheme, prefixes):
    (window,) = cut(bert, "Zorvik", [Span(0, 6, "LOC")], scheme, strategy="propagate")
    assert window.tags[1:-1] == [f"{prefix}-LOC" for prefix in prefixes]


def test_ids_are_those_that_the_library_gives_for_the_sentence(model):
    text = "Zorvik waits in Łódź with 12 ships"
    (window,) = cut(model, text)
    library = Tokenizer.from_str(model.serialized)
    assert window.ids == library.encode(" " + text).ids


@given(
    words=st.lists(
        st.text("aZ9é\u0301東😀\x7f.-ﬁ", min_size=1, max_size=5), min_size=1, max_size=25
    ),
    strategy=st.sampled_from(["first", "propagate"]),
    scheme=st.sampled_from(["bio", "iob1", "bioes", "bilou"]),
    steps=st.sampled_from([(), ("nfkc", "casefold")]),
    data=st.data(),
)
def test_spans_come_back_exactly_from_windows_that_cut_none(
    model, words, strategy, scheme, steps, data
):
    text = " ".join(words)
    spans, at = [], 0
    for word in words:
        if data.draw(st.booleans()):
            start = at + data.draw(st.integers(0, len(word) - 1))
            spans.append(Span(start, at + len(word), "X"))
        at += len(word) + 1
    windows = cut(model, text, spans, scheme, steps, strategy=strategy, length=24)
    assert all(len(window.ids) <= 24 for window in windows)
    assert [span for window in windows for span in rebuilt([window])] == spans


def test_a_long_text_is_read_to_its_end(model):
    text, spans = "go " * 2000 + "Oslo", [Span(6000, 6004, "LOC")]
    windows = cut(model, text, spans)
    assert max(len(window.ids) for window in windows) == 512
    assert rebuilt(windows) == spans


def test_windows_end_with_a_sentence_where_one_fits(bert):
    windows = cut(bert, "We go now. They stay here.", length=8)
    assert [window.pieces[1] for window in windows] == ["we", "they"]


def test_a_word_longer_than_a_window_is_cut_unless_it_is_a_span(bert):
    assert len(cut(bert, "Zorvik", length=4)) == 2
    with pytest.raises(InputError, match="“Zorvik” at 3 does not fit"):
        cut(bert, "to Zorvik", [Span(3, 9, "LOC")], length=4)


def test_a_special_piece_in_a_document_is_text(bert):
    assert "[SEP]" not in [piece.text for piece in bert.pieces((0, 5), "[SEP]")]


def test_a_trained_vocabulary_merges_the_commonest_pair_first():
    trained = Subwords.train(["ab ab ab abc abc", "xy"], size=50)
    assert trained.merges() == [("a", "b"), ("ab", "c")]
    assert [piece.text for piece in trained.pieces((0, 5), "abcxy")] == ["abc", "x", "y"]


def test_a_word_keeps_its_tag_when_the_tokenizer_drops_it(bert):
    assert rebuilt(cut(bert, "a \x7f b", [Span(2, 3, "X")])) == [Span(2, 3, "X")]


def test_a_saved_tokenizer_loads_without_its_truncation_and_padding(tmp_path):
    saved = Tokenizer.from_str(Subwords.train(["a b c"], size=9).serialized)
    saved.enable_truncation(2)
    saved.enable_padding(length=9)
    saved.save(str(tmp_path / "tokenizer.json"))
    for path in (tmp_path, tmp_path / "tokenizer.json"):
        assert cut(Subwords.load(str(path)), "abc")[0].pieces == ["a", "b", "c"]


def test_what_is_no_tokenizer_is_refused_by_name(tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    for path in (tmp_path, tmp_path / "notes.txt", tmp_path / "missing" / "tokenizer.json"):
        with pytest.raises(InputError, match=r"cannot be loaded.*tokenizer\.json"):
            Subwords.load(str(path))


def test_a_tokenizer_with_no_piece_for_a_word_is_refused():
    model = Subwords(Tokenizer(models.BPE({"a": 0}, [])).to_str())
    with pytest.raises(InputError, match="no piece for “b”"):
        cut(model, "a b")
