import json

import pytest

from tagging.formats import WriteOptions, write
from tests.corpora import corpus
from tests.tagging.formats.samples import quotes, read_all, record, records_in, saved, unknown

ROW = '{"id": "0", "tokens": ["in", "Oslo"], "ner_tags": [0, 1]}\n'
FEATURES = {"features": {"ner_tags": {"feature": {"names": ["O", "B-LOC"]}}}}
CARD = """---
dataset_info:
  features:
  - name: pos_tags
    sequence:
      class_label:
        names:
          '0': ADP
  - name: ner_tags
    sequence:
      class_label:
        names:
          '0': O
          '1': B-LOC
  splits:
---
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)

    def load(records, **options):
        write(records, tmp_path / "set", WriteOptions("huggingface", **options))
        return datasets.load_dataset(str(tmp_path / "set"), cache_dir=str(tmp_path / "cache"))

    return load


@pytest.fixture
def tokenizer(tmp_path):
    from tokenizers import Tokenizer, models, processors

    pieces = ["[UNK]", "[CLS]", "[SEP]", "Zor", "##vik", "wait", "##s", "go"]
    made = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(pieces)}))
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    made.save(str(tmp_path / "tokenizer.json"))
    return str(tmp_path / "tokenizer.json")


def names(split, key, row):
    known = split.features[key].feature.names
    return [None if number == -100 else known[number] for number in row[key]]


def test_named_tags_are_read_and_the_rest_is_kept(tmp_path):
    line = '{"id": 0, "tokens": ["in", "Oslo"], "ner_tags": ["O", "B-LOC"], "lang": "no"}'
    [entry], _ = read_all(saved(tmp_path / "validation.jsonl", line))
    assert quotes(entry.record) == [("Oslo", "LOC")]
    assert (entry.record.id, entry.record.split) == ("validation-0", "dev")
    assert (entry.record.meta, entry.kept) == ({"lang": "no"}, {"key “lang”": 1})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("labels.txt", "O\r\nB-LOC\r\n"),
        ("label.json", '{"O": 0, "B-LOC": 1}'),
        ("dataset_info.json", json.dumps(FEATURES)),
        ("dataset_infos.json", json.dumps({"default": FEATURES})),
        ("README.md", CARD),
    ],
)
def test_numbered_tags_take_their_names_from_beside_the_file(tmp_path, name, content):
    saved(tmp_path / name, content)
    saved(tmp_path / "data/train.jsonl", ROW)
    assert [quotes(each) for each in records_in(tmp_path)] == [[("Oslo", "LOC")]]


def test_numbers_without_names_are_refused(tmp_path):
    [], [rejection] = read_all(saved(tmp_path / "a.jsonl", ROW))
    assert "labels.txt" in rejection.reason


@pytest.mark.parametrize("bad", ["[0]", "[0, 7]", '"O B-LOC"', "[0, true]", "[0, [1]]"])
def test_a_bad_row_is_listed(tmp_path, bad):
    saved(tmp_path / "labels.txt", "O\nB-LOC\n")
    [_], [rejection] = read_all(saved(tmp_path / "a.jsonl", ROW + ROW.replace("[0, 1]", bad)))
    assert rejection.line == 2


def test_the_folder_loads_with_its_splits_names_and_masks(load, tmp_path):
    sources = [
        record("Oslo waits\nBo too", (0, 4, "no"), unknown(11, 13), id="a"),
        record("a nurse", (2, 7, 'Job: "title" 😀'), split="dev"),
        record("calm", split="test"),
    ]
    loaded = load(sources, labels=["UNUSED"])
    assert {name: len(split) for name, split in loaded.items()} == {
        "train": 2,
        "validation": 1,
        "test": 1,
    }
    train = loaded["train"]
    assert train.features["ner_tags"].feature.names[:3] == ["O", "B-UNUSED", "I-UNUSED"]
    assert [names(train, "ner_tags", row) for row in train] == [["B-no", "O"], [None, "O"]]
    assert names(train, "ner_tags", loaded["validation"][0]) == ["O", 'B-Job: "title" 😀']
    back = {each.text: (each.split, quotes(each)) for each in records_in(tmp_path / "set")}
    assert back["a nurse"] == ("dev", [("nurse", 'Job: "title" 😀')])
    assert back["Bo too"] == ("train", [("Bo", None)])


def test_a_corpus_loads_with_the_tags_of_its_file(load):
    path = corpus("wnut17/emerging.dev.conll")
    train = load(records_in(path))["train"]
    found = [
        pair
        for row in train
        for pair in zip(row["tokens"], names(train, "ner_tags", row), strict=True)
    ]
    assert found == [
        tuple(line.split("\t")) for line in path.read_text("utf-8").split("\n") if line
    ]


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [("first", ["B-LOC", None, "O", None]), ("propagate", ["B-LOC", "I-LOC", "O", "O"])],
)
def test_subwords_have_labels_and_source_offsets(load, tokenizer, strategy, expected):
    source = record(" Zorvik waits", (1, 7, "LOC"))
    train = load([source], tokenizer=tokenizer, subwords=strategy)["train"]
    assert train[0]["pieces"] == ["[CLS]", "Zor", "##vik", "wait", "##s", "[SEP]"]
    assert train[0]["offsets"][1:-1] == [[1, 4], [4, 7], [8, 12], [12, 13]]
    assert names(train, "labels", train[0]) == [None, *expected, None]


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [("first", ["B-LOC", "-100", "O", "-100"]), ("propagate", ["B-LOC", "I-LOC", "O", "O"])],
)
def test_subwords_can_be_written_to_one_file(tmp_path, tokenizer, strategy, expected):
    for name in ("conll", "jsonl"):
        options = WriteOptions(name, tokenizer=tokenizer, subwords=strategy)
        write([record(" Zorvik waits", (1, 7, "LOC"))], tmp_path / f"a.{name}", options)
    lines = map("{}\t{}\n".format, ["Zor", "##vik", "wait", "##s"], expected)
    assert (tmp_path / "a.conll").read_text() == "".join(lines) + "\n"
    row = json.loads((tmp_path / "a.jsonl").read_text())
    assert row["ner_tags"] == ["B-LOC", "O"]
    assert row["piece_tags"][1:-1] == [tag.replace("-100", "_") for tag in expected]
    assert row["offsets"][1:-1] == [[1, 4], [4, 7], [8, 12], [12, 13]]


@pytest.mark.parametrize("scheme", ["bio", "iob1", "bioes"])
def test_a_long_text_is_cut_into_windows_between_entities(tmp_path, tokenizer, scheme):
    text = "go " * 509 + "Zorvik\nZorvik go"
    source = record(text, (1527, 1533, "LOC"), (1534, 1540, "LOC"))
    options = WriteOptions("huggingface", scheme, tokenizer=tokenizer, subwords="propagate")
    write([source], tmp_path / "set", options)
    rows = map(json.loads, (tmp_path / "set/data/train.jsonl").read_text().splitlines())
    assert [(len(row["input_ids"]), row["tokens"][0]) for row in rows] == [
        (511, "go"),
        (7, "Zorvik"),
    ]
    found = [quote for each in records_in(tmp_path / "set") for quote in quotes(each)]
    assert found == [("Zorvik", "LOC")] * 2


def test_an_exported_dataset_brings_its_groups_back(tmp_path):
    write([record("Zorvik waits", group="c1")], tmp_path / "set", WriteOptions("huggingface"))
    assert [each.group for each in records_in(tmp_path / "set")] == ["c1"]
