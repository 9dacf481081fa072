"""Sends requests to an endpoint, with retries. This is the only module that holds the key."""

import os
import re
import urllib.error
import urllib.parse
import urllib.request
from http import HTTPStatus
from typing import Any

import msgspec

from corpora_adapters.errors import UnreadableError
from corpora_adapters.remote.retries import TransientError, retrying_a_listing
from corpora_adapters.remote.statuses import RefusedError, error_for
from corpora_adapters.remote.web import USER_AGENT, translated_errors
from corpora_adapters.urls import is_web_url, without_secrets
from integrity.errors import InputError
from integrity.formatting import one_line
from integrity.models.language.endpoint.replies import Reply

KEY_VARIABLES = ("INTEGRITY_API_KEY", "OPENAI_API_KEY")
"""The first of these that is set holds the key. If it is set to nothing, no key is sent."""

_TIMEOUT_SECONDS = 600  # as in OpenAI's client, since a busy server queues requests
_MAX_REPLY_BYTES = 64 << 20
_MAX_QUOTED_CHARACTERS = 300
_ROUTE = re.compile(r"/(chat/)?completions$")
_SPENT_QUOTA = "insufficient_quota"  # OpenAI sends this with the status 429, but no wait mends it.


class RejectedError(InputError):
    """The server will not take this request, though it may take another."""

    def __init__(self, subject: str, reason: str) -> None:
        super().__init__(f"{subject}: {reason}.")
        self.reason = reason


class Connection:
    """The way to one endpoint. Several threads may use it at once."""

    def __init__(self, url: str) -> None:
        self._base = _base_of(url.strip())
        self.address = without_secrets(self._base.geturl())
        """The endpoint's URL without its query, which may hold a secret."""
        self.subject = f"--endpoint {self.address}"
        variable = next((name for name in KEY_VARIABLES if name in os.environ), KEY_VARIABLES[0])
        self._key = os.environ.get(variable, "").strip()
        self.key_variable = variable if self._key else None
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{variable}: holds a line break or another character that no key has. Set it again.")

    def post(self, route: str, request: dict[str, Any]) -> Reply:
        """Send a request until it is answered. Raise `RejectedError` if the fault may lie with this request alone."""
        try:
            return retrying_a_listing(lambda: self._attempt(route, request), self.address)
        except RefusedError as error:
            raise RejectedError(self.subject, str(error)) from None
        except UnreadableError as error:
            reason = self._without_secrets(str(error)).replace("the scan", "the probe")
            raise InputError(f"{self.subject}: {reason}. The answers so far are saved.") from None

    def _attempt(self, route: str, request: dict[str, Any]) -> Reply:
        url = self._base._replace(path=f"{self._base.path}/{route}").geturl()
        headers = {"Content-Type": "application/json", "User-Agent": USER_AGENT}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        with translated_errors():
            try:
                message = urllib.request.Request(url, msgspec.json.encode(request), headers)
                response = urllib.request.build_opener(_NoRedirects).open(message, timeout=_TIMEOUT_SECONDS)
            except urllib.error.HTTPError as error:
                response = error  # Its body says what is wrong.
            with response:
                body = response.read(_MAX_REPLY_BYTES)
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise self._error_for(response.status, response.headers, body)
        try:
            return msgspec.json.decode(body.decode(errors="replace"), type=Reply)
        except ValueError as error:
            if body.lstrip().startswith(b"<"):
                raise RefusedError("the server answered with a web page", response.status) from None
            # A gateway that has begun to answer reports a later failure under the status 200.
            raise TransientError(f"the server's reply is no completion ({error}): {self._quoted(body)}") from None

    def _error_for(self, status: int, headers: Any, body: bytes) -> Exception:
        answered = f"the server answered {status}"
        if status < HTTPStatus.BAD_REQUEST:
            target = self._without_secrets(one_line(headers.get("Location", "").partition("?")[0]))
            return InputError(
                f"{self.subject}: redirects to {without_secrets(target)}. Neither the items nor a key follow a "
                "redirect, so give that address yourself if you trust it."
            )
        if status == HTTPStatus.UNAUTHORIZED:  # The body is not quoted, since it may hold part of the key.
            remedy = f"Check the key in {self.key_variable}" if self._key else f"Put its key in {KEY_VARIABLES[0]}"
            return InputError(f"{self.subject}: {answered} Unauthorized. {remedy}.")
        message = f"{answered} ({self._quoted(body)})" if body.strip() else answered
        if _SPENT_QUOTA.encode() in body or status == HTTPStatus.PAYMENT_REQUIRED:
            return InputError(f"{self.subject}: {message}. Add credit and run the probe again, which resumes it.")
        error = error_for(status, message, "", headers)
        return RefusedError(message, status) if isinstance(error, RefusedError) else error

    def _quoted(self, body: bytes) -> str:
        """Give the words of an error, with its code if it has one."""
        text = body.decode(errors="replace")
        try:
            complaint = msgspec.json.decode(text)
        except ValueError:
            complaint = None
        if isinstance(complaint, dict):
            complaint = complaint.get("error", complaint)
        if isinstance(complaint, dict) and complaint.get("message"):
            code = complaint.get("code")
            text = f"{code}: {complaint['message']}" if isinstance(code, str) else str(complaint["message"])
        return one_line(self._without_secrets(text))[:_MAX_QUOTED_CHARACTERS]

    def _without_secrets(self, text: str) -> str:
        for secret in filter(None, (self._key, self._base.query)):
            text = text.replace(secret, "***")
        return text


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Makes a redirect an error. urllib would send the key on to the new address."""

    def http_error_302(self, *arguments: Any, **keywords: Any) -> None:
        return None

    http_error_301 = http_error_303 = http_error_307 = http_error_308 = http_error_302


def _base_of(url: str) -> urllib.parse.SplitResult:
    """Return the address below which the routes lie, whether the user gave that, a route or only the host."""
    remedy = "Give one such as http://localhost:8000/v1."
    if not is_web_url(url):
        raise InputError(f"--endpoint: is no URL that starts with http:// or https://. {remedy}")
    try:
        parts = urllib.parse.urlsplit(url)
        is_valid = bool(parts.hostname) and parts.port != 0 and re.fullmatch(r"[!-~]+", url) is not None
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError(f"--endpoint {without_secrets(url)}: is not a valid URL. {remedy}")
    if "@" in parts.netloc:
        raise InputError(f"--endpoint {without_secrets(url)}: holds a password. Put the key in {KEY_VARIABLES[0]}.")
    path = parts.path.rstrip("/")
    return parts._replace(path=_ROUTE.sub("", path) if path else "/v1", fragment="")
