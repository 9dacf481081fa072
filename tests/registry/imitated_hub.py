"""An imitation of the Hub for huggingface_hub's own client: any repositories, with branches, commits and gates."""

import hashlib
import io
import json
import os
import re
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.corpora_adapters.remote.servers import WebHandler, serving

_LISTING = re.compile(r"/api/datasets/(?P<repository>[^/]+/[^/]+)/revision/(?P<revision>[^/]+)")
_FILE = re.compile(r"/datasets/(?P<repository>[^/]+/[^/]+)/resolve/(?P<revision>[^/]+)/(?P<file>.+)")
TOKEN = "hf_imitated"


class DatasetsHandler(WebHandler):
    """As on the Hub, a gated repository is listed to anyone, and only its card can be read without a token."""

    def do_HEAD(self):  # noqa: N802
        self.do_GET()

    def reply(self, status, body=b"", headers=None):
        super().reply(status, b"" if self.command == "HEAD" else body, {"Content-Length": len(body)} | (headers or {}))

    def answer(self, request):
        route = _LISTING.fullmatch(request.path) or _FILE.fullmatch(request.path)
        if not route or route["repository"] not in self.server.revisions:
            return self.reply(401, headers={"X-Error-Code": "RepoNotFound"})
        commit, files = self.server.revisions[route["repository"]].get(unquote(route["revision"]), (None, None))
        if commit is None:
            return self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
        if route.re is _LISTING:
            siblings = [{"rfilename": name} for name in files]
            return self.send_json({"id": route["repository"], "sha": commit, "siblings": siblings})
        name = unquote(route["file"])
        is_admitted = name == "README.md" or request.headers.get("Authorization") == f"Bearer {TOKEN}"
        if route["repository"] in self.server.gated and not is_admitted:
            return self.reply(401, headers={"X-Error-Code": "GatedRepo"})
        if name not in files:
            return self.reply(404, headers={"X-Error-Code": "EntryNotFound", "X-Repo-Commit": commit})
        etag = hashlib.sha1(files[name]).hexdigest()
        return self.send_file(files[name], {"ETag": f'"{etag}"', "X-Repo-Commit": commit})


def encoded(name, content):
    if isinstance(content, str):
        return content.encode()
    if name.endswith(".parquet"):
        buffer = io.BytesIO()
        pq.write_table(pa.Table.from_pylist(content), buffer)
        return buffer.getvalue()
    return "".join(json.dumps(row) + "\n" for row in content).encode()


def card(configurations):
    """Write a data card from {configuration: {split: pattern}}."""
    configs = [
        {"config_name": name, "data_files": [{"split": split, "path": path} for split, path in splits.items()]}
        for name, splits in configurations.items()
    ]
    return f"---\nconfigs: {json.dumps(configs)}\n---\n"


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The server, with an empty cache and no token. `hub.publish(repository, {file: rows or text})` gives a commit."""
    from huggingface_hub import constants

    from integrity.registry.catalogue.entries import entries

    def publish(repository, files, branch="main", commit=None):
        """Unless it is given, the first commit is the one that the catalogue pins."""
        revisions = server.revisions.setdefault(repository, {})
        pinned = next((entry.revision for entry in entries() if entry.repository == repository), "")
        commit = commit or (not revisions and pinned) or hashlib.sha1(repr((branch, files)).encode()).hexdigest()
        revisions[branch] = revisions[commit] = (commit, {name: encoded(name, each) for name, each in files.items()})
        return commit

    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with serving(DatasetsHandler) as server:
        server.revisions = {}
        server.gated = set()
        server.publish = publish
        settings = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_CACHE": str(tmp_path / "hf" / "hub"),
            "HF_ASSETS_CACHE": str(tmp_path / "hf" / "assets"),
            "HF_TOKEN_PATH": str(tmp_path / "absent"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value)
        yield server
