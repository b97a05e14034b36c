"""One conversation with an OpenAI-compatible endpoint. No message from here holds the key."""

import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Annotated, Any

import httpx
import msgspec

from tagging.errors import InputError, shorten
from tagging.taggers.settings import Settings

ATTEMPTS = 5
FIRST_WAIT = 1.0  # seconds; it doubles with each attempt
LONGEST_WAIT = 120  # an endpoint that asks for more is left alone until the next job
PASSING = frozenset({408, 409, 429, 500, 502, 503, 504, 529})


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class Chat:
    def __init__(self, settings: Settings) -> None:
        endpoint = settings.endpoint()
        assert endpoint, "the table of taggers checks this first"
        self._url, self._key = _address(endpoint.url), settings.key()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("GOLDSPAN_LLM_KEY holds a character that no key has. Copy it again.")
        self._options: dict[str, Any] = {"model": endpoint.model, "temperature": 0}
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx.Client(headers=headers, timeout=settings.llm_timeout)

    def close(self) -> None:
        self._client.close()

    def ask(self, messages: list[dict[str, str]]) -> str:
        response = self._post(messages)
        if response.status_code == 400 and "temperature" in response.text:
            self._options.pop("temperature", None)  # reasoning models take only their default
            response = self._post(messages)
        if response.status_code in (401, 403):
            raise InputError("The llm endpoint refused the key. Check GOLDSPAN_LLM_KEY.")
        if not response.is_success:
            raise InputError(
                f"The llm endpoint answered {self._describe(response)}. "
                "Check GOLDSPAN_LLM_URL and GOLDSPAN_LLM_MODEL."
            )
        try:
            choice = msgspec.json.decode(response.content, type=_Completion).choices[0]
        except msgspec.DecodeError:
            raise InputError(
                "The llm endpoint's answer is not a chat completion. GOLDSPAN_LLM_URL must be the "
                "address of an OpenAI-compatible API, which usually ends in /v1."
            ) from None
        if choice.finish_reason == "length":
            raise InputError("The model's answer was cut short. Raise the endpoint's token limit.")
        return choice.message.content or ""

    def _post(self, messages: list[dict[str, str]]) -> httpx.Response:
        """The first response that waiting would not improve."""
        for attempt in range(ATTEMPTS):
            wait = FIRST_WAIT * 2**attempt
            try:
                response = self._client.post(
                    self._url, json={**self._options, "messages": messages}
                )
            except httpx.TimeoutException:
                trouble = "did not answer in time"
            except httpx.RequestError as error:
                trouble = f"could not be reached ({type(error).__name__})"
            else:
                if response.status_code not in PASSING:
                    return response
                trouble = f"answered {self._describe(response)}"
                wait = max(wait, _asked_wait(response))
            if wait > LONGEST_WAIT:
                raise InputError(f"The llm endpoint {trouble}. Try again in {wait:,.0f} seconds.")
            if attempt < ATTEMPTS - 1:
                time.sleep(wait)
        raise InputError(f"The llm endpoint {trouble}, {ATTEMPTS} times over. Try again later.")

    def _describe(self, response: httpx.Response) -> str:
        said = response.text.replace(self._key, "[key]") if self._key else response.text
        status = str(response.status_code)
        return f"{status} ({shorten(said, 200)})" if said else status


def _address(given: str) -> httpx.URL:
    """The message never quotes the address, in which people sometimes put a secret."""
    with suppress(httpx.InvalidURL):
        url = httpx.URL(given.strip())
        if url.scheme in ("http", "https") and url.host and not url.userinfo:
            path = url.path.rstrip("/").removesuffix("/chat/completions")
            return url.copy_with(path=f"{path}/chat/completions")
    raise InputError(
        "GOLDSPAN_LLM_URL must start with http:// or https:// and hold no password. "
        "A key goes in GOLDSPAN_LLM_KEY."
    )


def _asked_wait(response: httpx.Response) -> float:
    """Retry-After is seconds or a date."""
    asked = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(asked)
    with suppress(ValueError):
        return parsedate_to_datetime(asked).timestamp() - time.time()
    return 0.0
