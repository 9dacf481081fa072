"""Lists a data set of the Hugging Face Hub at one commit, and fetches its files through huggingface_hub's cache."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import msgspec
from huggingface_hub import HfApi, constants, errors, hf_hub_download, try_to_load_from_cache

from integrity.benchmark.selection.declared import stays_inside
from integrity.errors import InputError
from integrity.files import write_bytes

DEFAULT_BRANCH = "main"
_COMMIT = re.compile(r"[0-9a-f]{40}")
_LISTING_TIMEOUT_SECONDS = 30
_PARALLEL_DOWNLOADS = 8  # As in huggingface_hub's snapshot_download.
_LOG_IN = "run `hf auth login` or set HF_TOKEN"
_WAY_AROUND = "give the path of a copy in place of the name"


class UnreachableError(InputError):
    """The Hub cannot be asked, and the cache lacks what is needed."""


class NoSuchRevisionError(InputError):
    """The repository has no branch, tag or commit of that name."""


class Snapshot(msgspec.Struct, frozen=True):
    """The files of a repository at one commit."""

    repository: str
    commit: str
    files: list[str]
    caveat: str = ""
    """Why this may not be what the Hub has now."""

    @property
    def folder(self) -> Path:
        """Where the files are once they have been fetched."""
        return _cache_folder(self.repository) / "snapshots" / self.commit


def list_snapshot(repository: str, revision: str, *, as_last_seen: bool = False) -> Snapshot:
    """Resolve a revision to its commit and files. A commit is listed only once, since it cannot change.

    With `as_last_seen`, a branch stays at the commit that it had when it was last listed.
    """
    saved = _saved_listing(repository, revision)
    if saved and (as_last_seen or _COMMIT.fullmatch(revision)):
        return saved
    try:
        info = HfApi().dataset_info(repository, revision=revision, timeout=_LISTING_TIMEOUT_SECONDS)
    except Exception as error:  # Which kinds the client raises depends on its HTTP library.
        explained = _explained(error, repository, revision)
        if isinstance(explained, UnreachableError) and (cached := saved or _found_in_cache(repository, revision)):
            caveat = f"{_why_unreachable(error)}, so the cached copy at {cached.commit} was used. {cached.caveat}"
            return msgspec.structs.replace(cached, caveat=caveat.strip())
        raise explained from None
    files = [sibling.rfilename for sibling in info.siblings or ()]
    if not _COMMIT.fullmatch(info.sha or "") or not all(map(stays_inside, files)):
        raise InputError(f"{constants.ENDPOINT} gave no sound listing of {repository}. Check HF_ENDPOINT.")
    snapshot = Snapshot(repository, info.sha, files)
    _save_listing(snapshot, revision)
    return snapshot


def download(snapshot: Snapshot, files: Sequence[str]) -> None:
    """Put files into the snapshot's folder, unless they are there."""

    def download_one(file: str) -> None:
        try:
            hf_hub_download(snapshot.repository, file, repo_type="dataset", revision=snapshot.commit)
        except Exception as error:
            raise _explained(error, snapshot.repository, snapshot.commit) from None

    with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
        list(pool.map(download_one, [file for file in files if not (snapshot.folder / file).is_file()]))


def _cache_folder(repository: str) -> Path:
    return Path(constants.HF_HUB_CACHE) / f"datasets--{repository.replace('/', '--')}"


def _listing_path(repository: str, revision: str) -> Path:
    """Say where a listing is kept: in the folder that huggingface_hub sets aside for other libraries' files."""
    name = f"{quote(f'{repository}@{revision}', safe='')}.json"
    return Path(constants.HF_ASSETS_CACHE) / "eval-integrity" / name


def _saved_listing(repository: str, revision: str) -> Snapshot | None:
    try:
        return msgspec.json.decode(_listing_path(repository, revision).read_bytes(), type=Snapshot)
    except (OSError, ValueError):
        return None


def _save_listing(snapshot: Snapshot, revision: str) -> None:
    """Keep a listing, so that a later run without a network can tell a whole copy from part of one."""
    for name in {revision, snapshot.commit}:
        path = _listing_path(snapshot.repository, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_bytes(path, msgspec.json.encode(snapshot))
        except (OSError, InputError):  # A cache that is read-only still serves the files that it has.
            return


def _found_in_cache(repository: str, revision: str) -> Snapshot | None:
    """List the files that another program, such as lm-eval or `hf download`, left in the cache."""
    card = try_to_load_from_cache(repository, "README.md", revision=revision, repo_type="dataset")
    if not isinstance(card, str):
        return None
    folder = Path(card).parent
    files = sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return Snapshot(repository, folder.name, files, "Another program fetched it, so it may lack some files.")


def _explained(error: Exception, repository: str, revision: str) -> InputError:
    page = f"{constants.ENDPOINT}/datasets/{repository}"
    if isinstance(error, errors.GatedRepoError):
        return InputError(f"{repository} is gated. Accept its terms at {page}, and {_LOG_IN}.")
    if isinstance(error, errors.RevisionNotFoundError):
        return NoSuchRevisionError(f"{repository} has no branch, tag or commit {revision!r}. See {page} for those.")
    if isinstance(error, errors.RepositoryNotFoundError) or _status(error) in (
        HTTPStatus.UNAUTHORIZED,
        HTTPStatus.FORBIDDEN,
    ):
        return InputError(f"{page} is private or gone, or your token was refused. Either {_LOG_IN}, or {_WAY_AROUND}.")
    if isinstance(error, OSError) and error.filename:
        return InputError(f"{error.filename}: {error.strerror}. Set HF_HOME to a folder that can be written.")
    return UnreachableError(
        f"{_why_unreachable(error)}, and the cache ({constants.HF_HUB_CACHE}) lacks files of {repository}. "
        f"Run this once with a connection, or {_WAY_AROUND}."
    )


def _why_unreachable(error: Exception) -> str:
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    if status := _status(error):
        return f"{constants.ENDPOINT} answered with the status {status}"
    return f"{constants.ENDPOINT} cannot be reached ({' '.join(str(error.__cause__ or error).split())})"


def _status(error: Exception) -> int | None:
    """Return the HTTP status behind an error. A failed download has it in the error that caused it."""
    response = getattr(error, "response", getattr(error.__cause__, "response", None))
    return None if response is None else int(response.status_code)
