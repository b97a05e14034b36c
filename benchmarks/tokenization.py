"""Accuracy and speed of the tokenizers and of sentence segmentation.

Needs GOLDSPAN_CORPORA and the spacy extra. A token or sentence is right when both its edges are.
"""

import json
import time
from collections.abc import Callable
from pathlib import Path

import conllu

from benchmarks import corpora
from tagging.spans import Offsets
from tagging.text.segmentation import STEPS, Segmenter, Segments

Document = tuple[str, Segments]
# Repeated without end, each of these tempts some rule to read far ahead and then fail.
HOSTILE = ("a", "a.", "1-", "1,", "a@", "www.", "_\xad", ". ", "1. ", "\n ", "🇳", "\u0301\u0323")


def treebank(path: Path) -> list[Document]:
    """Each document's raw text, a blank line between paragraphs, with its words and sentences."""
    documents: list[Document] = []
    for sentence in conllu.parse(path.read_text("utf-8")):
        about = sentence.metadata
        text, gold = ("", Segments([], [])) if "newdoc id" in about else documents.pop()
        if text:
            text += "\n\n" if "newpar id" in about else " "
        start = at = len(text)
        text += about["text"]
        for word in sentence.filter(id=lambda id: isinstance(id, int)):
            at = text.index(word["form"], at) + len(word["form"])
            gold.tokens.append((at - len(word["form"]), at))
        gold.sentences.append((start, at))
        documents.append((text, gold))
    return documents


def f1(found: list[list[Offsets]], gold: list[list[Offsets]]) -> float:
    right = sum(len(set(a) & set(b)) for a, b in zip(found, gold, strict=True))
    return 200 * right / sum(map(len, found + gold))


def accuracy(segment: Callable[[str], Segments], documents: list[Document]) -> tuple[float, float]:
    """Token F1 and sentence F1."""
    found = [segment(text) for text, _ in documents]
    return (
        f1([each.tokens for each in found], [gold.tokens for _, gold in documents]),
        f1([each.sentences for each in found], [gold.sentences for _, gold in documents]),
    )


def golden_rules_failed(segment: Callable[[str], Segments], path: Path) -> list[int]:
    return [
        rule["n"]
        for rule in map(json.loads, path.read_text("utf-8").splitlines())
        if [rule["text"][start:end].split() for start, end in segment(rule["text"]).sentences]
        != [sentence.split() for sentence in rule["sentences"]]
    ]


def tokens_a_second(segment: Callable[[str], Segments], texts: list[str]) -> float:
    """The best of five passes, in CPU time. Tokenizers that cache words have theirs warm."""
    rates = []
    for _ in range(5):
        began = time.process_time()
        count = sum(len(segment(text).tokens) for text in texts)
        rates.append(count / (time.process_time() - began))
    return max(rates)


def slowest_hostile(size: int) -> float:
    seconds = []
    for unit in HOSTILE:
        began = time.process_time()
        Segmenter(list(STEPS)).segment(unit * (size // len(unit)) + "overlong")
        seconds.append(time.process_time() - began)
    return max(seconds)


def spacy_alone() -> Callable[[str], Segments]:
    """spaCy's English tokenizer with its rule-based sentencizer, less its whitespace tokens."""
    import spacy

    english = spacy.blank("en")
    english.add_pipe("sentencizer")

    def segment(text: str) -> Segments:
        sentences = [
            [(token.idx, token.idx + len(token)) for token in sentence if not token.is_space]
            for sentence in english(text).sents
        ]
        tokens = [token for sentence in sentences for token in sentence]
        return Segments(tokens, [(each[0][0], each[-1][1]) for each in sentences if each])

    return segment


def main() -> None:
    documents = treebank(corpora.path("ud-en-ewt/en_ewt-ud-test.conllu"))
    print("| Tokenizer | Token F1 | Sentence F1 | Golden Rules | Tokens a second |")
    print("| --- | --- | --- | --- | --- |")
    for name, segment in {
        "words": Segmenter().segment,
        "words, every normalization step": Segmenter(list(STEPS)).segment,
        "whitespace": Segmenter(tokenizer="whitespace").segment,
        "spaCy with its sentencizer": spacy_alone(),
    }.items():
        tokens, sentences = accuracy(segment, documents)
        passed = 52 - len(golden_rules_failed(segment, corpora.path("golden-rules/english.jsonl")))
        speed = tokens_a_second(segment, [text for text, _ in documents])
        print(f"| {name} | {tokens:.2f} | {sentences:.2f} | {passed} of 52 | {speed:,.0f} |")
    print()
    for size in (100_000, 1_000_000):
        print(f"The slowest hostile text of {size:,} characters: {slowest_hostile(size):.2f} s")


if __name__ == "__main__":
    main()
