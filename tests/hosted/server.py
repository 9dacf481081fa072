"""A loopback server that answers as infini-gram and infini-gram mini are documented to, with their faults.

An index whose name starts with v2_ is mini's, and matches bytes. Any other matches tokens, which here are runs of
letters, single digits and runs of marks, each with the space before it. As with Llama's tokenizer, a query is taken to
follow a space, and a decoded span loses the space at its start.
"""

import collections
import contextlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

TOKENS = "infini-gram:v4_test_llama"
BYTES = "infini-gram-mini:v2_test"

_CHINESE = "\u4e00-\u9fff"
_TOKEN = re.compile(rf"[{_CHINESE}]|\d| ?[^\W\d{_CHINESE}]+| ?[^\w\s]+|\s")
_SHARDS = 2
_FIRST_RANK = 1000
_CUT_CHARACTER = "Failed to decode document text with UTF-8. Please try with a different max context length."


class Index:
    """The documents, and the replies about them."""

    def __init__(self, documents, files=None):
        """`files` has the file and the line of each document. Without it, the index has no metadata."""
        self.documents = list(documents)
        self.files = files
        self.blocked = set()
        self._documents_by_word = collections.defaultdict(list)
        for number, document in enumerate(self.documents):
            for word in set(document.split()):
                self._documents_by_word[word].append(number)
        self._places = {}

    def reply(self, request):
        """Return the status and the body for a request."""
        fields = dict(request)
        name, query_type, query = (fields.pop(key) for key in ("index", "query_type", "query"))
        if name not in ("v4_test_llama", "v4_test_gpt2", "v2_test"):
            return 400, {"error": f"[Flask] Invalid index: {name}"}
        by_tokens = name.startswith("v4_")
        if by_tokens and len(query) > 1000:
            return 200, {"error": "Please limit your input to <= 1000 characters!"}
        if not query or (by_tokens and (" AND " in query or " OR " in query)):
            return 500, {"error": "[Flask] Internal server error: not a simple query"}
        places = self._places_of(query, by_tokens)
        by_shard = [[place for place in places if place[0] % _SHARDS == shard] for shard in range(_SHARDS)]
        if query_type == "find" and not fields:
            segments = [[_FIRST_RANK, _FIRST_RANK + len(shard)] for shard in by_shard]
            return 200, {"cnt": len(places), "segment_by_shard": segments, "latency": 0.1}
        length_field = "max_disp_len" if by_tokens else "max_ctx_len"
        if query_type != "get_doc_by_rank" or set(fields) != {"s", "rank", length_field}:
            return 500, {"error": "[Flask] Internal server error: unexpected keyword argument"}
        if not 1 <= fields[length_field] <= 10_000:
            return 200, {"error": f"{length_field} must be an integer in [1, 10000]!"}
        number, start = by_shard[fields["s"]][fields["rank"] - _FIRST_RANK]
        stretch = self._tokens_around if by_tokens else self._bytes_around
        return 200, stretch(number, start, query, fields[length_field])

    def _places_of(self, query, by_tokens):
        """List the document and the first character of each occurrence."""
        if (query, by_tokens) not in self._places:
            places = []
            with_each_inner_word = (self._documents_by_word.get(word, []) for word in query.split()[1:-1])
            for number in min(with_each_inner_word, key=len, default=range(len(self.documents))):
                start = self.documents[number].find(query)
                while start >= 0:
                    if not by_tokens or self._is_on_token_boundaries(number, start, query):
                        places.append((number, start))
                    start = self.documents[number].find(query, start + 1)
            self._places[query, by_tokens] = places
        return self._places[query, by_tokens]

    def _is_on_token_boundaries(self, number, first, query):
        document = self.documents[number]
        follows_space = first == 0 or document[first - 1] == " " or re.match(rf"[\d{_CHINESE}]", query)
        ends = {token.end() for token in _TOKEN.finditer(document, first, first + len(query) + 1)}
        return follows_space and first + len(query) in ends

    def _tokens_around(self, number, first, query, length):
        document = self.documents[number]
        if number in self.blocked:
            return {"doc_ix": number, "blocked": True, "spans": [], "metadata": ""}
        before = _TOKEN.findall(document[:first].removesuffix(" "))
        after = _TOKEN.findall(document[first + len(query) :])
        shown_before, shown_after = before[-(length // 2) :], after[: length // 2]
        spans = [("".join(shown_before), None), (query, "0"), ("".join(shown_after).removeprefix(" "), None)]
        return self._about(number) | {
            "doc_len": len(before) + len(after),
            "disp_len": len(shown_before) + len(shown_after),
            "blocked": False,
            "spans": [span for span in spans if span[0]],
        }

    def _bytes_around(self, number, first_character, query, length):
        start = len(self.documents[number][:first_character].encode())
        document = self.documents[number].encode()
        first = max(0, start - length)
        shown = document[first : start + len(query) + length]  # The service counts the query in characters here.
        try:
            text = shown.decode()
        except UnicodeDecodeError:
            return {"error": _CUT_CHARACTER}
        sizes = {"doc_len": len(document), "disp_len": len(shown), "needle_offset": start - first}
        return self._about(number) | sizes | {"text": text}

    def _about(self, number):
        if not self.files:
            return {"doc_ix": number, "metadata": ""}
        path, line = self.files[number]
        return {
            "doc_ix": number,
            "metadata": json.dumps({"path": path, "linenum": line, "metadata": {"source": "web"}}),
        }


HANG_UP = (None, None)
FAULTS = [
    (500, {"error": "[Flask] Web request timed out. Please try again later."}),
    (200, {"error": "[FastAPI] Server is overloaded"}),
    (403, {"message": "Forbidden"}),
    (502, "<html>Bad Gateway</html>"),
    (200, "<html>Sign in to this network</html>"),
    (200, {"latency": 0.1}),
    HANG_UP,
]
"""The status and the body of each way in which a request may fail."""


class Server(HTTPServer):
    """Serves `index`, and logs every request. `fault` may give a reply to send in place of the right one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.index = Index([])
        self.requests = []
        self.fault = lambda request: None


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, body, *headers = self.server.fault(request) or self.server.index.reply(request)
        if status is None:
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in [("Content-Length", len(data)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving():
    with Server() as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
