"""Importing and exporting, through the real command: `python -m benchmarks.transfer [--large]`.

It makes its own files and a throwaway installation, on PostgreSQL if GOLDSPAN_DATABASE_URL is set.
Each time is of a whole process, with its start; processor time and memory are that process's own.
"""

import argparse
import json
import os
import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.installation import PROGRAM, Installation

LABELS = ("PER", "LOC", "ORG", "DATE")


def tagged_words(chance: random.Random, vocabulary: list[str], count: int) -> list[tuple[str, str]]:
    """About one word in ten opens a span of one or two words, as in news."""
    words: list[tuple[str, str]] = []
    for word in chance.choices(vocabulary, k=count):
        if words and words[-1][1].startswith("B-") and chance.random() < 0.4:
            words.append((word.title(), "I" + words[-1][1][1:]))
        elif chance.random() < 0.1:
            words.append((word.title(), f"B-{chance.choice(LABELS)}"))
        else:
            words.append((word, "O"))
    return words


def sentences(length: int) -> Iterator[list[tuple[str, str]]]:
    chance = random.Random(0)
    letters = "etaoinshrdlucmfw"
    vocabulary = ["".join(chance.choices(letters, k=chance.randint(2, 8))) for _ in range(20_000)]
    while True:
        yield [*tagged_words(chance, vocabulary, length - 1), (".", "O")]


def write_conll(path: Path, tokens: int) -> None:
    """Sentences of 20 tokens with no document marks, so each is a document."""
    with path.open("w") as file:
        for _, sentence in zip(range(tokens // 20), sentences(20), strict=False):
            file.write("".join(f"{word}\t{tag}\n" for word, tag in sentence) + "\n")


def write_jsonl(path: Path, documents: int, words: int) -> None:
    """Untokenized text with gold spans."""
    source = sentences(21)
    with path.open("w") as file:
        for number in range(documents):
            parts: list[str] = []
            spans: list[dict[str, int | str]] = []
            at = 0
            for word, tag in (each for _ in range(words // 20) for each in next(source)):
                parts.append(word if word == "." or not parts else f" {word}")
                at += len(parts[-1])
                if tag.startswith("B-"):
                    spans.append({"start": at - len(word), "end": at, "label": tag[2:]})
                elif tag.startswith("I-"):
                    spans[-1]["end"] = at
            record = {"id": f"d{number}", "text": "".join(parts), "spans": spans}
            file.write(json.dumps(record) + "\n")


def timed(installation: Installation, title: str, *words: object) -> None:
    began = time.perf_counter()
    command = [*PROGRAM, *map(str, words), "--json"]
    with subprocess.Popen(command, env=installation.env, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        report = json.load(process.stdout)
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, report
    print(
        f"{title:<52} {time.perf_counter() - began:6.2f} s  "
        f"processor {usage.ru_utime + usage.ru_stime:6.2f} s  {usage.ru_maxrss // 1024:4} MB  "
        f"{report['documents']:>7,} documents  {report['spans']:>9,} spans",
        flush=True,
    )


def there_and_back(installation: Installation, title: str, file: Path, *endings: str) -> None:
    timed(installation, f"{title}: import", "import", file.stem, file)
    for ending in endings:
        out = file.with_name(f"out.{ending}")
        timed(installation, f"{title}: export {ending}", "export", file.stem, "-o", out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also ten million tokens")
    large = parser.parse_args().large
    with TemporaryDirectory() as scratch, Installation(Path(scratch, "home")) as installation:
        folder = Path(scratch)
        write_jsonl(folder / "first.jsonl", 1, 20)  # makes the database
        installation.run("import", "first", folder / "first.jsonl")
        timed(installation, "1 document: export", "export", "first", "-o", folder / "out.conll")
        for millions in (1, 10) if large else (1,):
            file = folder / f"tokens-{millions}.conll"
            write_conll(file, millions * 10**6)
            there_and_back(installation, f"{millions} million tokens of CoNLL", file, "conll")
        # The first export of raw text also tokenizes it, unless a worker has done so since.
        write_jsonl(folder / "notes.jsonl", 10_000, 60)
        title = "10,000 notes of 60 words"
        there_and_back(installation, title, folder / "notes.jsonl", "jsonl", "jsonl", "conll")
        write_jsonl(folder / "books.jsonl", 8, 250_000)
        there_and_back(installation, "8 books of 250,000 words", folder / "books.jsonl", "conll")


if __name__ == "__main__":
    main()
