"""http:// and https://.

fsspec's HTTP file system neither retries nor notices that a file changed between two requests, so this speaks to
the server itself: one streaming request, and a ranged one after each failure.
"""

import contextlib
import http.client
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from corpora_adapters.batch import BLOCK
from corpora_adapters.errors import UnreadableError
from corpora_adapters.remote import CHANGED, TransientError
from corpora_adapters.shards import Shard

_TIMEOUT = 60
_PASSING = (408, 425, 429, 500, 502, 503, 504)


@contextlib.contextmanager
def _sorted_errors() -> Iterator[None]:
    try:
        yield
    except urllib.error.HTTPError as error:
        message, wait = f"the server answered {error.code} {error.reason}", error.headers.get("Retry-After", "")
        error.close()
        if error.code in _PASSING:
            raise TransientError(message, float(wait) if wait.isdecimal() else 0) from None
        raise UnreadableError(f"{message}; check the URL, and your access to it") from None
    except (ValueError, http.client.InvalidURL) as error:
        raise UnreadableError(f"is not a valid URL ({error})") from None
    except (OSError, http.client.HTTPException) as error:
        raise TransientError(f"the connection failed ({getattr(error, 'reason', error)})") from None


def _request(url: str, start: int) -> Any:
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity", "User-Agent": "eval-integrity"}
    request = urllib.request.Request(urllib.parse.quote(url, safe="%/:=&?~#+!$,;'@()*[]"), headers=headers)
    with _sorted_errors():
        return urllib.request.urlopen(request, timeout=_TIMEOUT)


def _describe(response: Any) -> tuple[int | None, str]:
    """The file's size and identity."""
    headers = response.headers
    size = (
        headers.get("Content-Range", "").rpartition("/")[2]
        if response.status == 206
        else headers.get("Content-Length", "")
    )
    version = headers.get("ETag") or headers.get("Last-Modified")
    return int(size) if size.isdecimal() else None, f"{size}:{version}" if version else ""


def list_shards(url: str, corpus: int) -> list[Shard]:
    name = url.split("?")[0]  # a signed URL's query is a secret
    if "*" in name or name.endswith("/"):
        raise UnreadableError("a web server's folder cannot be listed reliably; give each file's URL")
    with _request(url, 0) as response:
        size, identity = _describe(response)
        return [Shard(name, url, size, identity, corpus, PurePosixPath(name).name, ranged=response.status == 206)]


class _Body:
    def __init__(self, response: Any) -> None:
        self._response = response

    def read(self, size: int) -> bytes:
        with _sorted_errors():
            return bytes(self._response.read1(size))

    def close(self) -> None:
        self._response.close()


def open_at(shard: Shard, start: int) -> _Body:
    response = _request(shard.location, start)
    body = _Body(response)
    try:
        if _describe(response) != (shard.size, shard.identity):
            raise UnreadableError(CHANGED)
        skip = start if response.status != 206 else 0  # the server ignores ranges
        while skip:
            if not (data := body.read(min(skip, BLOCK))):
                raise TransientError("the connection ended early")
            skip -= len(data)
    except BaseException:
        body.close()
        raise
    return body
