"""Each word's vector from a frozen encoder, and a cache of the sentences that it has read."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from tagging.taggers.base import Progress
from tagging.taggers.pretrained import DEVICE, Transformer, loading
from tagging.taggers.sentences import Sentences
from tagging.text.subwords import Subwords

Vectors = NDArray[np.float16]

CACHE_BYTES = 4 << 30  # past this the oldest sentences go; a word takes 3 kB with the default model
STEP = 8000  # words between saves to the cache: enough for batches of like lengths


class Encoder:
    """A word's vector is its pieces' mean, half and two thirds of the way up the model.

    The top layers serve pretraining more than tagging, so they are not even loaded.
    """

    def __init__(self, name: str) -> None:
        with loading(name) as source:
            depth = transformers.AutoConfig.from_pretrained(**source).num_hidden_layers
        self._layers = depth // 2, max(2 * depth // 3, 1)
        self._transformer = Transformer(
            name,
            "AutoModel",
            num_hidden_layers=self._layers[-1],
            output_hidden_states=True,
            dtype=torch.bfloat16 if _has_bfloat16() else torch.float32,
        )
        model = self._transformer.model
        self._subwords = Subwords(self._transformer.tokenizer.backend_tokenizer.to_str())
        self.width: int = 2 * model.config.hidden_size
        # Names can come to mean other weights, so the cache and the tagger go by these.
        sample = [
            weights.flatten()[:64].bfloat16().tolist()
            for key, weights in model.named_parameters()
            if key not in self._transformer.untrained
        ]
        self.fingerprint = _digest(sample).hex()

    def vectors(
        self, sentences: Sentences, folder: str, progress: Progress = lambda _: None
    ) -> Vectors:
        """A row for each word. Without a folder nothing is kept."""
        vectors = np.empty((len(sentences.words), self.width), np.float16)
        with closing(_Cache(folder)) as cache:
            for place, batch in sentences.batches(STEP):
                keys = [_digest([self.fingerprint, words]) for words in batch]
                found = cache.get(keys)
                new = {k: words for k, words in zip(keys, batch, strict=True) if k not in found}
                fresh = dict(zip(new, self._encode(list(new.values())), strict=True))
                cache.put(fresh)
                found.update(fresh)
                joined = np.frombuffer(b"".join(found[key] for key in keys), np.float16)
                vectors[place] = joined.reshape(-1, self.width)
                progress(place.stop / len(vectors))
        return vectors

    def _encode(self, sentences: Sequence[list[str]]) -> list[bytes]:
        cut = [[self._subwords.pieces((0, len(word)), word) for word in each] for each in sentences]
        states = self._transformer.read(
            [[piece.id for word in words for piece in word] for words in cut],
            lambda output: torch.cat([output.hidden_states[at] for at in self._layers], dim=-1),
        )
        encoded = []
        for words, rows in zip(cut, states, strict=True):
            sizes = torch.tensor([len(word) for word in words])
            sums = torch.zeros(len(words), self.width).index_add(
                0, torch.repeat_interleave(sizes), rows
            )
            encoded.append((sums / sizes[:, None]).half().numpy().tobytes())
        return encoded


@lru_cache(maxsize=2)
def encoder_named(name: str) -> Encoder:
    return Encoder(name)


class _Cache:
    """One SQLite file, which any number of workers can share, and which is safe to delete."""

    def __init__(self, folder: str) -> None:
        if folder:
            Path(folder).mkdir(parents=True, exist_ok=True)
        path = Path(folder, "vectors.sqlite3") if folder else ":memory:"
        self._database = sqlite3.connect(path, timeout=120)
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS sentence (key BLOB UNIQUE, vectors BLOB)"
        )

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = "SELECT key, vectors FROM sentence WHERE key = ?"
        return dict(row for key in keys for row in self._database.execute(query, (key,)))

    def put(self, vectors: dict[bytes, bytes]) -> None:
        if not vectors:
            return
        with self._database as database:
            database.executemany("INSERT OR IGNORE INTO sentence VALUES (?, ?)", vectors.items())
            while self._size() > CACHE_BYTES:
                oldest = "SELECT rowid FROM sentence ORDER BY rowid LIMIT 100"
                if not database.execute(f"DELETE FROM sentence WHERE rowid IN ({oldest})").rowcount:
                    break

    def _size(self) -> int:
        pages, free, size = (
            int(self._database.execute(f"PRAGMA {name}").fetchone()[0])
            for name in ("page_count", "freelist_count", "page_size")
        )
        return (pages - free) * size

    def close(self) -> None:
        self._database.close()


def _digest(value: object) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=16).digest()


def _has_bfloat16() -> bool:
    """Whether the hardware multiplies in bfloat16 itself. Emulated, it is slower than float32."""
    if DEVICE == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
