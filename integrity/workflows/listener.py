"""How a verb tells its caller what is going on. The command line listens; the Python API does not."""

import contextlib
from collections.abc import Callable, Iterator


class Listener:
    def note(self, message: str) -> None:
        """Something that the user should know, such as a guess."""

    def warn(self, message: str) -> None:
        """Something that may be wrong."""

    @contextlib.contextmanager
    def progress(self, action: str, total: int | None) -> Iterator[Callable[[int], None]]:
        """Gives a function that takes each further number of bytes done."""
        yield lambda size: None
