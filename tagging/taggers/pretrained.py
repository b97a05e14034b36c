"""A pretrained transformer that reads any number of pieces. No pickle or model's code is run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from tagging.errors import InputError, shorten
from tagging.taggers.sentences import alike_in_length

WINDOW = 512  # pieces, where the model does not ask for fewer
BATCH_PIECES = 2048
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class _Window(NamedTuple):
    sequence: int
    ids: list[int]
    kept: slice  # the pieces for which this window has the most context


class Transformer:
    def __init__(self, name: str, head: str, **options: Any) -> None:
        """`head` names a class of `transformers`, and `options` are for its `from_pretrained`."""
        with loading(name) as source:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(**source)
            self.model, report = getattr(transformers, head).from_pretrained(
                **source, use_safetensors=True, output_loading_info=True, **options
            )
        self.model.to(DEVICE).eval().requires_grad_(False)
        self.untrained: set[str] = set(report["missing_keys"])  # weights that the files lack
        sample = self.tokenizer("a")
        inner = [at for at, word in enumerate(sample.word_ids()) if word is not None]
        self._opening: list[int] = sample["input_ids"][: inner[0]]
        self._closing: list[int] = sample["input_ids"][inner[-1] + 1 :]
        positions = getattr(self.model.config, "max_position_embeddings", WINDOW)
        # RoBERTa counts two positions that no piece can take.
        positions = WINDOW if positions >= WINDOW else positions - 2
        longest = min(positions, self.tokenizer.model_max_length)
        self._room: int = longest - len(self._opening) - len(self._closing)

    def read(self, sequences: Sequence[list[int]], pick: Callable[[Any], Any]) -> list[Any]:
        """For each sequence of ids, a row a piece of what `pick` takes from the model's output."""
        windows = [each for at, ids in enumerate(sequences) for each in self._windows(at, ids)]
        outputs = {}
        for batch in alike_in_length([len(window.ids) for window in windows], BATCH_PIECES):
            longest = len(windows[batch[0]].ids)
            ids = torch.full((len(batch), longest), self.tokenizer.pad_token_id or 0)
            mask = torch.zeros_like(ids)
            for row, at in enumerate(batch):
                ids[row, : len(windows[at].ids)] = torch.tensor(windows[at].ids)
                mask[row, : len(windows[at].ids)] = 1
            output = self.model(input_ids=ids.to(DEVICE), attention_mask=mask.to(DEVICE))
            for at, rows in zip(batch, pick(output).float().cpu(), strict=True):
                outputs[at] = rows[windows[at].kept]
        parts: list[list[Any]] = [[] for _ in sequences]
        for at, window in enumerate(windows):
            parts[window.sequence].append(outputs[at])
        return [torch.cat(each) for each in parts]

    def _windows(self, sequence: int, ids: list[int]) -> Iterator[_Window]:
        """Windows overlap by a quarter, and neighbours meet in the middle of what they share."""
        margin, frame = self._room // 8, len(self._opening)
        done = start = 0
        while True:
            end = min(start + self._room, len(ids))
            reach = end if end == len(ids) else end - margin
            kept = slice(frame + done - start, frame + reach - start)
            yield _Window(sequence, [*self._opening, *ids[start:end], *self._closing], kept)
            if end == len(ids):
                return
            done, start = reach, reach - margin


@contextmanager
def loading(name: str) -> Iterator[dict[str, Any]]:
    """The arguments that name a model to `from_pretrained`, whose failures get their remedy."""
    # The library's reports list each layer and head that is left out on purpose.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        yield {"pretrained_model_name_or_path": source, "trust_remote_code": False}
    except Exception as error:  # the libraries underneath raise classes of their own
        folder = name.startswith(("/", ".", "~")) or Path(name).is_dir()
        remedy = (
            "Save a model and its tokenizer in that folder with save_pretrained, as safetensors."
            if folder
            else f"Check the name, and with the Hugging Face Hub in reach run: hf download {name}"
        )
        cause = shorten(str(error), 120)
        raise InputError(f"The model “{name}” cannot be loaded ({cause}). {remedy}") from error
