"""A model behind an OpenAI-compatible `chat/completions` endpoint."""

import os
import re
import time
from collections.abc import Sequence
from email.utils import mktime_tz, parsedate_tz
from typing import Annotated, Any

import httpx
from pydantic import BaseModel, Field, JsonValue, ValidationError, field_validator

from inference.errors import InputError
from inference.files import explain
from inference.wizards import WizardError
from inference.wizards.grounded import Completion, Grounded, GroundedSettings, Task, tidy

PASSING = (408, 429, 500, 502, 503, 504, 529)  # Statuses that are worth another try.
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8.0
_HOST = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*|[0-9a-f:]+")


class EndpointSettings(GroundedSettings):
    url: str
    model: Annotated[str, Field(min_length=1)]
    key_env: str = ""
    parameters: dict[str, JsonValue] = {}
    at_once: Annotated[int, Field(ge=2, le=64)] = 16
    seconds: Annotated[float, Field(gt=0, le=3600)] = 50

    @field_validator("url")
    @classmethod
    def _is_a_plain_address(cls, value: str) -> str:
        try:
            url = httpx.URL(value.strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not _HOST.fullmatch(url.raw_host.decode()):
            raise ValueError("Give an address such as http://localhost:8000/v1.")
        if url.userinfo or url.query or url.fragment:
            raise ValueError("The address is stored, so it cannot hold a password or a query.")
        return str(url).rstrip("/").removesuffix("/chat/completions")

    @field_validator("key_env")
    @classmethod
    def _is_a_name(cls, value: str) -> str:
        if not re.fullmatch(r"([A-Z][A-Z0-9_]*)?", value):
            raise ValueError("Give the name of an environment variable, in capitals, not the key.")
        return value

    @field_validator("parameters")
    @classmethod
    def _leaves_ours_alone(cls, value: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(value.keys() & {"messages", "model", "stream"}):
            raise ValueError(f"`{taken[0]}` is not yours to set here.")
        return value

    def risk(self) -> str:
        if not self.key_env:
            return ""
        return f"Put the key in {key_variable(self.url)}: `key_env` can send any variable away"


def key_variable(address: str) -> str:
    """A name that no other host or port shares, so that a key goes only where it was meant to."""
    url = httpx.URL(address)
    host = url.raw_host.decode().replace("-", "__").replace(".", "_").replace(":", "___")
    port = url.port or (80 if url.scheme == "http" else None)
    return f"WIZARDLAB_KEY_{host.upper()}" + (f"_{port}" if port else "")


class _Message(BaseModel):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None

    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(str(p.get("text", "")) for p in self.content if p.get("type") == "text")
        return self.content or self.refusal or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Answer(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    model: str | None = None
    usage: dict[str, Any] | None = None

    def tokens(self) -> dict[str, int]:
        usage = self.usage or {}
        details = usage.get("completion_tokens_details") or {}
        counts = {
            "prompt": usage.get("prompt_tokens"),
            "reply": usage.get("completion_tokens"),
            "reasoning": details.get("reasoning_tokens"),
        }
        return {name: count for name, count in counts.items() if isinstance(count, int)}


class Endpoint(Grounded):
    Settings = EndpointSettings

    def __init__(self, **values: Any) -> None:
        self.settings = settings = EndpointSettings(**values)
        super().__init__(settings)
        self.at_once = settings.at_once
        self._variable = settings.key_env or key_variable(settings.url)
        self._key = os.environ.get(self._variable, "").strip()
        if settings.key_env and not self._key:
            raise InputError(f"Set the environment variable {self._variable} where Wizards run.")
        if not re.fullmatch(r"[!-~]*", self._key):
            raise InputError(f"{self._variable} holds characters that a key cannot have.")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = httpx.Client(base_url=settings.url, headers=headers)
        self._quiet_until = 0.0  # One turn's Retry-After holds for all of them.

    def complete(self, tasks: Sequence[Task]) -> list[Completion]:
        return [self._complete(task) for task in tasks]

    def _complete(self, task: Task) -> Completion:
        body = {"model": self.settings.model, "messages": task.chat, **self.settings.parameters}
        try:
            answer = _Answer.model_validate_json(self._post(body).content)
        except ValidationError as error:
            raise self._failure(f"did not send a chat completion ({explain(error)})") from None
        choice = answer.choices[0]
        text, cut_short = self._scrub(choice.message.text()), choice.finish_reason == "length"
        if not (tidy(text) or task.choosing):
            hint = "; it used up its token limit, so raise that" if cut_short else ""
            raise self._failure(f"sent no reply text{hint}")
        return Completion(text, self._scrub(answer.model or ""), answer.tokens(), cut_short)

    def _post(self, body: dict[str, Any]) -> httpx.Response:
        deadline = time.monotonic() + self.settings.seconds
        pause, not_before, problem = FIRST_PAUSE, 0.0, "asked us to wait"
        while (now := time.monotonic()) < deadline:
            if (wait := min(max(not_before, self._quiet_until), deadline) - now) > 0:
                time.sleep(wait)
                continue
            try:
                response = self._client.post("chat/completions", json=body, timeout=deadline - now)
            except httpx.RequestError as error:
                problem = f"did not answer ({type(error).__name__}: {error})"
            else:
                if response.is_success:
                    return response
                problem = self._explain(response)
                if response.status_code not in PASSING:
                    raise self._failure(problem)
                asked = retry_after(response.headers.get("Retry-After", ""))
                asked = asked or (pause if response.status_code == 429 else 0)
                self._quiet_until = max(self._quiet_until, time.monotonic() + asked)
            not_before, pause = time.monotonic() + pause, min(2 * pause, LONGEST_PAUSE)
        raise self._failure(f"{problem}, for {self.settings.seconds:g} seconds")

    def _explain(self, response: httpx.Response) -> str:
        status = f"answered {response.status_code} {response.reason_phrase}"
        if response.status_code in (401, 403):  # These bodies often quote part of the key.
            return f"{status}; {self._variable} is {'refused' if self._key else 'not set'}"
        try:
            said = response.json()
            said = said.get("error", said)
            said = said if isinstance(said, str) else said["message"]
        except ValueError, AttributeError, KeyError, TypeError:
            return status
        return f"{status}: {self._scrub(str(said))[:300].rstrip('.')}"

    def _failure(self, problem: str) -> WizardError:
        return WizardError(self._scrub(f"{self.settings.url} {problem}."))

    def _scrub(self, text: str) -> str:
        # Local servers take placeholders such as "none", which are also words.
        secret = len(self._key) >= 8
        return (text.replace(self._key, "[key]") if secret else text).replace("\x00", "")


def retry_after(header: str) -> float:
    """Seconds from now. The header holds either those or a date."""
    if re.fullmatch(r"\s*[0-9]{1,9}(\.[0-9]+)?\s*", header):
        return float(header)
    date = parsedate_tz(header)
    return max(0, mktime_tz(date) - time.time()) if date else 0
