"""The formats, by name. A format's module is imported when it is first needed."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from tagging.errors import InputError, check_choice


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    description: str
    extension: str  # of a download; a folder is downloaded as a zip
    writes: bool = True
    folder: bool = False  # written as a folder, or as a zip of one
    by_token: bool = False  # one tag a token, so it can mask a token or leave out a sentence
    schemes: bool = False  # the tagging scheme can be chosen
    roles: tuple[str, ...] = ()  # those that the user can pick a column or key for

    @property
    def module(self) -> ModuleType:
        return import_module(f"tagging.formats.{self.name}")


# fmt: off
FORMATS = {each.name: each for each in (
    Format("jsonl", "Goldspan JSONL", "A document a line, with nothing left out.", ".jsonl",
           roles=("text", "id", "group", "time", "split")),
    Format("conll", "CoNLL", "A token and its tag on each line.", ".conll",
           by_token=True, schemes=True, roles=("token", "tag")),
    Format("conllu", "CoNLL-U", "The ten columns of Universal Dependencies.", ".conllu",
           by_token=True, schemes=True, roles=("tag",)),
    Format("huggingface", "Hugging Face dataset", "Lists of tokens and tags, one file a split.",
           ".zip", folder=True, by_token=True, schemes=True, roles=("token", "tag")),
    Format("spacy", "spaCy DocBin", "Documents for spacy train.", ".spacy", by_token=True),
    Format("csv", "Spreadsheet", "CSV, TSV or xlsx, with a column of text.", ".csv",
           roles=("text", "id", "group", "time", "split", "spans", "meta")),
    Format("doccano", "doccano", "doccano's JSONL for sequence labelling.", ".jsonl"),
    Format("labelstudio", "Label Studio", "Label Studio's JSON tasks.", ".json"),
    Format("brat", "brat", "A .txt and an .ann file for each document.", ".zip", folder=True),
    Format("prodigy", "Prodigy", "Prodigy's JSONL for spans.", ".jsonl", writes=False),
    Format("webanno", "WebAnno TSV 3", "As WebAnno and INCEpTION export it.", ".tsv", writes=False,
           roles=("tag",)),
    Format("pubtator", "PubTator", "Abstracts with their mentions.", ".txt", writes=False),
    Format("text", "Plain text", "Each file is one document.", ".txt", writes=False),
    Format("lines", "Lines of text", "Each line is one document.", ".txt", writes=False),
)}
# fmt: on

_WRITTEN_AS = {
    **dict.fromkeys((".conll", ".bio", ".iob", ".iob2", ".txt", ".tsv"), "conll"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    ".conllu": "conllu",
    ".spacy": "spacy",
    ".csv": "csv",
    ".json": "labelstudio",
}


def format_named(name: str) -> Format:
    check_choice("format", name, FORMATS)
    return FORMATS[name]


def format_for(target: str, *, subwords: bool = False) -> str:
    """The name of the format that an export's file name asks for."""
    name = "conll" if target == "-" else _WRITTEN_AS.get(PurePath(target).suffix.lower())
    if name is None and subwords:
        return "huggingface"
    if name is None:
        written = ", ".join(each.name for each in FORMATS.values() if each.writes)
        raise InputError(
            f"The name “{target}” does not say which format to write. Add --format with one of: "
            f"{written}."
        )
    return name
