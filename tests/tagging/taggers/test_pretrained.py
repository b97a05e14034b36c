"""The taggers that stand on a pretrained model, with real ones."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from tokenizers import Tokenizer, models, pre_tokenizers

from tagging.errors import InputError
from tagging.lattice import Lattice
from tagging.spans import Span
from tagging.taggers import learn, load, save
from tagging.taggers.sentences import Sentences
from tests.tagging.taggers.notes import SMALL_ENCODER, TRIPS, marked, note

transformers = pytest.importorskip("transformers", reason="needs the neural extra")

from tagging.taggers import encoder, hub, vectors  # noqa: E402

NER = {"model": "dslim/bert-base-NER"}


def test_hub_gives_the_spans_of_the_transformers_pipeline():
    texts = [
        "😀 Zorvik O'Neill's firm, Acme-Nordic Ltd., isn't in Oslo\r\nor  Port Vila.",
        "Rene\u0301 Berg met Ada Lind at the U.N. in Łódź, 東京 and Riga",
        "all quiet",
    ]
    pipeline = transformers.pipeline("token-classification", **NER, aggregation_strategy="first")
    found = learn("hub", [], NER).tag([*map(note, texts), note(" ")])
    assert found[0] and found[1]
    for spans, theirs in zip(found, [*pipeline(texts), []], strict=True):
        assert [(s.start, s.end, s.label, s.confidence) for s in spans] == [
            (e["start"], e["end"], e["entity_group"], pytest.approx(e["score"], abs=1e-3))
            for e in theirs
        ]


def test_a_piece_that_holds_the_space_before_it_opens_a_word():
    tokenizer = Tokenizer(models.Unigram([("?", -9.0), ("▁to", 0.0), ("▁Os", 0.0), ("lo", 0.0)], 0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(split=False)  # so it knows no words
    pieces = tokenizer.encode("to Oslo")
    assert (pieces.offsets, pieces.word_ids) == ([(0, 2), (2, 5), (5, 7)], [0, 0, 0])
    assert hub._words(note("to Oslo"), pieces) == [(0, 2, 0), (2, 7, 1)]


def test_hub_loses_and_repeats_nothing_past_its_window():
    sentence = "Yesterday the old train left for New York. "
    found = learn("hub", [], NER).tag_text(sentence * 62)
    starts = range(sentence.index("New"), 62 * len(sentence), len(sentence))
    assert [span.bare() for span in found] == [Span(at, at + 8, "LOC") for at in starts]


def test_hub_maps_labels_and_keeps_its_map_when_saved(tmp_path):
    save(learn("hub", [], {**NER, "label_map": {"LOC": "PLACE", "PER": ""}}), tmp_path / "hub", {})
    tagger = load(tmp_path / "hub")
    assert tagger.labels == ["MISC", "ORG", "PLACE"]
    assert marked(tagger, "John Smith lives in Oslo.") == "John Smith lives in [Oslo|PLACE]."


def test_hub_tags_a_token_layer_token_by_token():
    tagger = learn("hub", [], {**NER, "token_tags": True})
    assert marked(tagger, "We left New York.") == "We left [New|LOC] [York|LOC]."


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "needs the setting “model”"),
        ({**NER, "label_map": {"GPE": "PLACE"}}, "Its labels are: LOC, MISC, ORG, PER"),
        ({"model": SMALL_ENCODER}, "not trained to tag tokens"),
        ({"model": "not a name"}, "hf download"),
    ],
)
def test_a_model_that_will_not_do_says_why(given, message):
    with pytest.raises(InputError, match=message):
        learn("hub", [], given)


def test_a_folder_without_a_model_says_what_to_put_there(tmp_path):
    with pytest.raises(InputError, match="save_pretrained"):
        learn("encoder", TRIPS, {"model": tmp_path})


def test_the_encoder_reads_each_sentence_once_and_its_cache_is_bounded(tmp_path, monkeypatch):
    model, read = vectors.encoder_named(SMALL_ENCODER), []
    encode = model._encode
    monkeypatch.setattr(model, "_encode", lambda new: read.append(len(new)) or encode(new))
    first = model.vectors(Sentences.of(TRIPS[:2]), str(tmp_path))
    again = model.vectors(Sentences.of(TRIPS[:3]), str(tmp_path))
    assert np.array_equal(first, again[: len(first)])
    monkeypatch.setattr(vectors, "CACHE_BYTES", 1000)
    model.vectors(Sentences.of(TRIPS[3:4]), str(tmp_path))
    model.vectors(Sentences.of(TRIPS[:2]), str(tmp_path))
    assert read == [2, 1, 1, 2]


def test_an_encoder_tagger_refuses_other_weights():
    tagger = learn("encoder", TRIPS[:2], {"model": SMALL_ENCODER})
    tagger.fingerprint = "of another model"
    with pytest.raises(InputError, match="its weights differ"):
        tagger.tag(TRIPS)


def test_dense_inputs_are_the_standardized_vectors_of_a_word_and_its_neighbours():
    random = np.random.default_rng(0)
    centre, scale, weights, errors, rows = (
        random.normal(size=shape).astype("f4") for shape in (6, 6, (6, 12), (300, 4), (300, 6))
    )
    dense = encoder.Dense(rows.astype("f2"), Lattice([200, 100]), centre, scale)
    own = (rows.astype("f2") - centre) * scale
    before = encoder.NEIGHBOUR_SHARE * block_diag(np.eye(200, k=-1), np.eye(100, k=-1))
    parts = [own, before @ own, before.T @ own]
    expected = np.hstack(parts) @ np.vstack(np.hsplit(weights, 3))
    assert dense.scores(weights) == pytest.approx(expected, abs=1e-3)
    assert dense.gradient(errors) == pytest.approx(
        np.hstack([p.T @ errors for p in parts]), abs=1e-3
    )


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("The caller said that the roof leaks", encoder.ENGLISH_MODEL),
        ("Was in Berlin geschah , war so nicht geplant", encoder.MULTILINGUAL_MODEL),
        ("The Who 在 北京 演出", encoder.MULTILINGUAL_MODEL),
    ],
)
def test_text_that_is_not_english_gets_the_multilingual_encoder(text, model):
    assert encoder.default_model(text.split()) == model
