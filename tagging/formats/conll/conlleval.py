"""conlleval's input: CoNLL whose last two columns are the gold tag and the predicted one."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tagging.errors import InputError
from tagging.formats.conll.layout import is_another_format, layout_of
from tagging.formats.options import ReadOptions
from tagging.formats.reading.drafts import Draft
from tagging.formats.reading.lines import BadLine
from tagging.formats.reading.source import Source
from tagging.records import Record


class Pair(NamedTuple):
    """A sentence's gold and predicted spans, with the tags of each as the file has them."""

    gold: Record
    predicted: Record
    gold_tags: list[str]
    predicted_tags: list[str]


def read_pairs(path: Path, options: ReadOptions) -> Iterator[Pair]:
    source = Source(path, options)
    source.refuse_unnamed_utf16()
    layout = layout_of(source)
    if is_another_format(source) or not layout.in_columns or layout.width < layout.token + 3:
        raise InputError(
            f"{source.name} needs a token, a gold tag and a predicted tag on each line. If the "
            "predictions are in another file, name both."
        )
    styles = [layout.style(column) for column in (-2, -1)]
    if (styles[0].scheme is None) != (styles[1].scheme is None):
        raise InputError(
            f"Only one of the last two columns of {source.name} holds entity tags, so they are "
            "not gold and predicted. If the predictions are in another file, name both."
        )
    try:
        for number, lines in layout.blocks(source.lines()):
            sentence = layout.sentence(number, lines)
            if sentence.columns:
                tags = [list(column) for column in sentence.columns[-2:]]
                drafts = [Draft(number, style) for style in styles]
                for draft, column in zip(drafts, tags, strict=True):
                    draft.add(sentence.columns[layout.token], column, sentence.lines)
                # A sentence whose every tag is masked has its gold too: nothing is known of it.
                gold = replace(drafts[0].record(), spans=drafts[0].spans)
                yield Pair(gold, drafts[1].record(), tags[0], tags[1])
    except BadLine as error:
        raise InputError(f"{source.name}, line {error.line}: {error}") from None
