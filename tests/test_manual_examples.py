"""Every command and example of the manual, run as written, page by page, by the real program.

A page finds the project `claims` and the user `ada`, unless it begins by importing. Models are
tiny stand-ins under the names that the manual gives, so nothing is fetched.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from random import Random

import click
import openpyxl
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from annotation.commands import main
from annotation.demo.notes import write_notes
from annotation.models.packing import to_json
from tagging.text.subwords import Subwords
from tests.installation import ROOT, Installation

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PLACEHOLDERS = {"PROJECT": "claims", "NAME": "ada"}
ILLUSTRATIONS = ("text", "nginx")
NEVER_ENDING = ("demo", "serve", "worker")  # tests/commands and tests/operating run these
MODELS = ("roberta-base", "distilbert/distilbert-base-uncased")
TINY_MODEL = f"""
from transformers import DistilBertConfig, DistilBertModel, PreTrainedTokenizerFast
name = {MODELS[1]!r}
DistilBertModel(DistilBertConfig(dim=8, hidden_dim=8, n_heads=1, n_layers=1)).save_pretrained(name)
pieces = PreTrainedTokenizerFast(tokenizer_file=name + "/tokenizer.json", pad_token="[UNK]")
pieces.save_pretrained(name)
"""


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A folder with the files that the manual names, and a home that has imported its notes."""
    folder = tmp_path_factory.mktemp("manual")
    with chdir(folder), Installation(folder / "home", alone=True) as program:
        write_files()
        program.run("import", "claims", "notes.jsonl")
        program.run("split", "claims")
        program.run("user", "add", "ada")
        program.run("train", "claims", "--tagger", "hmm")
        (tagger,) = folder.glob("home/taggers/*/tagger.zip")
        for name in ("crf-3.zip", "claims.tagger"):
            shutil.copy(tagger, name)
    return folder


def write_files():
    notes = [replace(note, meta={"source": "phone"}) for note in islice(write_notes(Random(1)), 50)]
    Path("notes.jsonl").write_text("\n".join(map(to_json, notes)))
    Path("train.conll").write_text("Policy O\nAB-12 B-POLICY_ID\nlapsed O\n")
    Path("test.conll").write_text("Renew O\nCD-34 B-POLICY_ID\n")
    Path("tagged.conll").write_text("Ada B-PERSON\nleft O\n")
    Path("output.txt").write_text("Ada B-PERSON B-PERSON\nleft O O\n")
    gold = {"text": "Ada left", "spans": [{"start": 0, "end": 3, "label": "PERSON"}]}
    Path("gold.jsonl").write_text(json.dumps(gold))
    book = openpyxl.Workbook()
    book.active.append(["Summary", "Claim", "Opened"])
    book.active.append(["The roof leaks.", "claim-900", "03/04/2026"])
    book.save("calls.xlsx")
    for name in MODELS:
        Path(name).mkdir(parents=True)
        pieces = Subwords.train((note.text for note in notes), 300)
        Path(name, "tokenizer.json").write_text(pieces.serialized)


def examples(page):
    """Each block with its language, and each command that stands in a sentence, in order."""
    for block in MarkdownIt().enable("table").parse(page):
        if block.type in ("fence", "code_block"):
            yield block.info, block.content
        for part in block.children or ():
            if part.type == "code_inline" and re.match(
                r"(goldspan|make) |.*python -m", part.content
            ):
                yield "sh", part.content


class Reader:
    """Someone who tries a page's examples in the current folder."""

    def __init__(self, home):
        self.program = Installation(home, alone=True)
        self.program.env |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(home.with_name("models"))}

    def follow(self, page):
        for language, content in examples(page):
            if language == "sh":
                for line in content.splitlines():
                    for command in re.split(r" && (?=[^']*$)", line):
                        self.type(command)
            elif language == "python":
                self.run_script(content)
            elif language == "json":
                json.loads(content)
            else:
                assert language in ILLUSTRATIONS, f"What kind of block is this?\n{content}"

    def type(self, line):
        words = [PLACEHOLDERS.get(word, word) for word in shlex.split(line, comments=True)]
        while words and re.match(r"export$|GOLDSPAN_\w+=", words[0]):
            words.pop(0)
        match words:
            case [] | ["source", ".venv/bin/activate"]:
                pass
            case ["goldspan", *arguments]:
                self.run_command(arguments, afresh="in an empty installation" in line)
            case ["docker", "compose", *_]:
                for inside in re.findall(r"\bgoldspan ([^'<>]*)", line):
                    parse(shlex.split(inside, comments=True))
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text(), line
            case ["python", "-m", module, *_]:
                assert find_spec(module), line
            case _:
                pytest.fail(f"How is this to be tried? {line}")

    def run_command(self, words, *, afresh):
        if len(words) == 1 or words[0] in NEVER_ENDING:  # one word only names the command
            parse(words, whole=False)
            return
        program = self.program
        if afresh:
            program = Installation(program.home.with_name("empty"), alone=True)
        printed = program.run(*words).stdout
        if "-o" in words:
            target = words[words.index("-o") + 1]
            assert printed if target == "-" else Path(target).stat().st_size, words

    def run_script(self, script):
        compile(script, "the example", "exec")
        if "GOLDSPAN_TOKEN" in script:
            return  # tests/commands/test_first_run.py runs it against a server
        if "transformers" in script:
            if not all(map(find_spec, ("torch", "transformers", "datasets"))):
                return  # it needs the neural extra, which .ci/run installs
            script = TINY_MODEL + script
        command = [sys.executable, "-c", script]
        done = subprocess.run(command, env=self.program.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def parse(words, *, whole=True):
    """Raises if the program would not take these words."""
    command = main
    while words and isinstance(command, click.Group):
        _, command, words = command.resolve_command(click.Context(command), words)
    if whole or words:
        command.make_context("goldspan", words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_work_as_written(page, prepared, tmp_path, monkeypatch):
    text = page.read_text()
    unwanted = ["home"] if "\ngoldspan import claims" in text else []
    shutil.copytree(prepared, tmp_path, ignore=lambda *_: unwanted, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    Reader(tmp_path / "home").follow(text)


@pytest.mark.parametrize(
    "page",
    [
        "```ruby\nputs 1\n```",
        "    goldspan doctor",
        "```sh\ncurl example.org\n```",
        "```python\nfrom tagging import nothing\n```",
        "Run `goldspan export PROJECT`.",
        "Run `goldspan worker --queue none`.",
        "```sh\ndocker compose exec web goldspan backup\n```",
    ],
)
def test_an_example_that_is_wrong_or_of_an_unknown_kind_is_noticed(page, tmp_path):
    with pytest.raises((AssertionError, click.UsageError, pytest.fail.Exception)):
        Reader(tmp_path / "home").follow(page)
