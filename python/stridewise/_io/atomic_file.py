"""Writing a file so that a failure leaves the earlier one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from .. import _engine


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """Open a stream whose bytes are the contents of `path` only if the block ends without error."""
    if "\0" in path:
        raise ValueError(f"embedded null byte in {path!r}")
    file = _engine.npy.OutputFile(os.fsencode(path))
    try:
        file.open()
        with open(file.descriptor(), "wb", closefd=False) as stream:
            yield stream
        file.finish()
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, error.strerror, path) from error
    finally:
        file.abandon()
