"""Asking a chat server, patiently."""

import http.client
import json
import os
import threading
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from weak_ner.corpus.errors import InputError
from weak_ner.labeling.retry_after import retry_after

KEY_VARIABLE = "WEAK_NER_LLM_KEY"
ATTEMPTS = 6
FIRST_WAIT, MAX_WAIT, TIMEOUT = 1.0, 900.0, 600.0  # seconds
MAX_FAILURES = 8  # requests in a row that got no answer in any attempt
MAX_ANSWER = 10_000_000  # bytes
# Whether to send the schema, and whether the sampling keys. Some servers refuse one, and some models the other.
_FORMS = [(True, True), (False, True), (True, False), (False, False)]


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> None:
        """The key and the text go only where the user said."""


class Chat:
    def __init__(self, model: str, url: str) -> None:
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isascii()
        except ValueError:
            is_address = False
        if not is_address or "@" in parts.netloc or " " in url:
            raise InputError(f"--llm-url must be like http://localhost:8080/v1. A key belongs in {KEY_VARIABLE}.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions", fragment="").geturl()
        self.model, self.address = model, f"{parts.scheme}://{parts.netloc}{path}"  # a query may hold a secret
        # A key that is set for OpenAI is not for every server.
        is_openai = (parts.scheme, parts.hostname) == ("https", "api.openai.com")
        self._key = (os.environ.get(KEY_VARIABLE) or os.environ.get("OPENAI_API_KEY", "") * is_openai).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has.")
        self._opener = urllib.request.build_opener(_NoRedirect)
        self._form, self._has_answered, self._failures, self._not_before = 0, False, 0, 0.0
        self.stopped = threading.Event()

    def ask(self, messages: list[dict[str, str]], schema: dict[str, Any], max_tokens: int) -> str | None:
        """The answer's text, which is empty if it was refused or cut short. None if the server gave none."""
        attempt, problem = 0, ""
        while attempt < ATTEMPTS and not self.stopped.wait(max(0.0, self._not_before - time.monotonic())):
            form, wait = self._form, FIRST_WAIT * 2**attempt
            try:
                text = self._post(messages, schema, max_tokens, *_FORMS[form])
            except urllib.error.HTTPError as error:
                problem = f"status {error.code}, {self._detail(error)}"
                if error.code in (400, 413, 422) and self._has_answered:
                    return ""  # the fault is this request's own, such as its length
                is_about_form = error.code in (400, 422, 501) or error.code == 500 and attempt > 0
                if is_about_form and not self._has_answered and form + 1 < len(_FORMS):
                    self._form = max(self._form, form + 1)
                    continue
                wait = retry_after(error) or wait
                if error.code not in (408, 429) and error.code < 500 or wait > MAX_WAIT:
                    raise self._giving_up(problem) from None
                if error.code in (429, 503):  # all threads hold back
                    self._not_before = max(self._not_before, time.monotonic() + wait)
            except (OSError, http.client.HTTPException, ValueError, LookupError, TypeError, RecursionError) as error:
                problem = self._without_key(f"{getattr(error, 'reason', None) or repr(error)}"[:200])
                if isinstance(getattr(error, "reason", None), OSError) and not self._has_answered and attempt:
                    raise self._giving_up(problem) from None
            else:
                self._has_answered, self._failures = True, 0
                return text
            if (attempt := attempt + 1) < ATTEMPTS:
                self.stopped.wait(wait)
        self._failures += 1
        if not self.stopped.is_set() and (not self._has_answered or self._failures >= MAX_FAILURES):
            raise self._giving_up(problem)
        return None

    def _post(self, messages: Any, schema: Any, max_tokens: int, is_structured: bool, is_steered: bool) -> str:
        body: dict[str, Any] = {"model": self.model, "messages": messages}
        if is_structured:
            form = {"name": "entities", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": form}
        if is_steered:
            body |= {"temperature": 0, "max_tokens": max_tokens}
        headers = {"Content-Type": "application/json", "User-Agent": "weak_ner"}
        headers |= {"Authorization": f"Bearer {self._key}"} if self._key else {}
        request = urllib.request.Request(self._url, json.dumps(body).encode(), headers)
        with self._opener.open(request, timeout=TIMEOUT) as response:
            choice = json.loads(response.read(MAX_ANSWER))["choices"][0]
        text = choice["message"]["content"]
        return text if isinstance(text, str) and choice.get("finish_reason") not in ("length", "content_filter") else ""

    def _detail(self, error: urllib.error.HTTPError) -> str:
        try:
            return repr(self._without_key(error.read(10_000).decode(errors="replace"))[:300])
        except OSError, http.client.HTTPException:
            return "and no reason"

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[the key]") if self._key else text

    def _giving_up(self, problem: str) -> InputError:
        self.stopped.set()
        hint = f" Is {KEY_VARIABLE} set to its key?" * problem.startswith(("status 401", "status 403"))
        return InputError(f"{self.address} gives no answer: {problem}.{hint} Earlier answers are kept for a rerun.")
