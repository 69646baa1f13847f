"""A chat model behind an OpenAI-compatible endpoint, and where its key may go.

The client gives up if a server asks it to wait for over two minutes. A redirect is never followed.
"""

import json
import os
import re
import sys
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlsplit

from reglib.errors import ReglibError

KEY_VARIABLE = "OPENAI_API_KEY"
_TRIES = 6  # further tries after a rate limit or a fault
_TOKENS = 4096  # of a reply, with any reasoning before it
_FILTERED = ("content_filter", "content_policy_violation", "invalid_prompt")
_UNFINISHED = ("length", "model_length", "content_filter", "error", "abort")
_RESUME = "The answers so far are kept, and the same command goes on from there"


@dataclass(frozen=True)
class Reply:
    """`text` is empty unless the model finished. `model` is None if no model saw the question."""

    text: str = ""
    model: str | None = None


class Chat:
    """A connection to one model. Its key leaves this machine only encrypted."""

    def __init__(self, endpoint: str, model: str, seed: int) -> None:
        url = _parsed(endpoint)
        path = url.path.rstrip("/").removesuffix("/chat/completions")
        self.address, self.model = f"{url.scheme}://{url.netloc}{path}", model
        self.query, self.is_local = dict(parse_qsl(url.query)), _is_local(url.hostname or "")
        self.settings = {"temperature": 0, "seed": seed, "max_completion_tokens": _TOKENS}
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ReglibError(f"{KEY_VARIABLE} has a character that no key has; copy the key again")
        if self._key and url.scheme == "http" and not self.is_local:
            raise ReglibError(
                f"the key in {KEY_VARIABLE} would go unencrypted to {url.hostname}. Use an https "
                f"address or, if that server needs no key, unset {KEY_VARIABLE}"
            )
        self._client = self._connect()
        self._headers = self._own_headers()

    def close(self) -> None:
        self._client.close()

    def ask(self, question: str) -> Reply:
        """A fault that would meet any question is an error. A filtered question gets no text."""
        import openai

        try:
            reply = self._client.chat.completions.with_raw_response.create(
                model=self.model,
                messages=[{"role": "user", "content": question}],
                extra_headers=self._headers,
                **self.settings,
            )
        except openai.APIConnectionError as error:
            cause = type(error.__cause__ or error).__name__
            raise ReglibError(f"no answer came from {self.address} ({cause}). {_RESUME}") from None
        except openai.APIStatusError as error:
            if error.code in _FILTERED:
                return Reply()
            if not (setting := self._refused_setting(error.response)):
                raise ReglibError(f"{self._fault(error.response)} {_RESUME}") from None
            print(f"Note: {self.model} refuses our {setting}, so it uses its own.", file=sys.stderr)
            del self.settings[setting]
            return self.ask(question)
        return self._read(reply.text)

    def loaded(self) -> list[Any]:
        """What a local server lists about the model's files, since it may answer to any name."""
        import openai

        if not self.is_local:
            return []
        models = self._client.with_options(max_retries=0, timeout=10).models
        try:
            listed = json.loads(models.with_raw_response.list(extra_headers=self._headers).text)
            named = [entry for entry in listed["data"] if entry["id"] == self.model]
            return [[e["id"], e.get("root"), e.get("meta")] for e in named or listed["data"]]
        except (openai.APIError, ValueError, LookupError, TypeError):
            return []

    def _connect(self) -> Any:
        import openai

        try:
            return openai.OpenAI(
                base_url=self.address,
                api_key="unused",  # the client insists on one, and `_own_headers` replaces it
                default_query=self.query,
                max_retries=_TRIES,
                on_retry=_say_wait,
                # The environment names proxies, which have no business with a local server.
                http_client=openai.DefaultHttpxClient(
                    follow_redirects=False, trust_env=not self.is_local
                ),
            )
        except (ImportError, ValueError) as error:
            cause = f"check your proxy's settings ({type(error).__name__})"
            raise ReglibError(f"cannot connect to {self.address}; {cause}") from None

    def _own_headers(self) -> dict[str, Any]:
        """The key, and nothing that the client has taken from its other variables."""
        from openai import omit

        needed = ("Accept", "Content-Type", "User-Agent")
        headers: dict[str, Any] = {n: omit for n in self._client.default_headers if n not in needed}
        headers["Authorization"] = f"Bearer {self._key}" if self._key else omit
        if self._key and "api-version" in self.query:  # Azure
            headers["api-key"] = self._key
        return headers

    def _refused_setting(self, response: Any) -> str | None:
        """Reasoning models, for one, accept no temperature."""
        if response.status_code not in (400, 422):
            return None
        return next((s for s in self.settings if re.search(rf"\b{s}\b", response.text)), None)

    def _read(self, body: str) -> Reply:
        try:
            choice = (completion := json.loads(body))["choices"][0]
            is_finished = choice.get("finish_reason") not in _UNFINISHED
            text = (choice["message"].get("content") or "") if is_finished else ""
            if isinstance(text, list):  # in parts, some of which are reasoning
                text = "".join(part["text"] for part in text if part["type"] == "text")
            model = completion.get("model") or self.model
            return Reply(self._without_key(str(text)), self._without_key(str(model)))
        except (ValueError, LookupError, TypeError, AttributeError):
            fault = f"{self.address} gave no chat completion, but: {self._quoted(body)}"
            raise ReglibError(f"{fault} {_RESUME}") from None

    def _fault(self, response: Any) -> str:
        fault = f"{self.address} replied with {response.status_code}: {self._quoted(response.text)}"
        if response.status_code in (401, 403):
            return f"{fault} Check the key in {KEY_VARIABLE}."
        if target := self._quoted(response.headers.get("Location", "")):
            return f"{fault} It redirects to {target}; if you trust that, give it as the endpoint."
        if wait := self._quoted(response.headers.get("Retry-After", "")):
            until = f"for {int(wait):,} seconds" if wait.isdecimal() else f"until {wait}"
            return f"{fault} It asks you to wait {until}."
        return fault

    def _quoted(self, text: str) -> str:
        return " ".join(self._without_key(text).split())[:300]

    def _without_key(self, text: str) -> str:
        """A server may repeat the key, which must reach neither a file nor a message."""
        return text.replace(self._key, "[the key]") if len(self._key) >= 8 else text


def _parsed(endpoint: str) -> SplitResult:
    try:
        url = urlsplit(endpoint.strip())
        is_whole = bool(url.hostname) and url.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise ReglibError("the endpoint must have a host and any port, as http://localhost:8080/v1")
    if "@" in url.netloc:
        raise ReglibError(f"the endpoint may hold no password; put the key in {KEY_VARIABLE}")
    return url


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"


def _say_wait(retry: Any) -> None:
    cause = f"replied with {retry.status_code}" if retry.status_code else "did not reply"
    print(f"The server {cause}; trying again in {retry.planned_delay:.0f} s.", file=sys.stderr)
