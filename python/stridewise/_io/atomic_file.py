"""Writing a file so that a failure leaves the earlier one as it was."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: str) -> Iterator[IO[bytes]]:
    """Open a stream whose bytes are the contents of `path` only if the block ends without error."""
    try:
        earlier = Path(path).stat() if Path(path).exists() else None
        if earlier and not stat.S_ISREG(earlier.st_mode):
            # A pipe or a device has no contents to protect, and must stay what it is.
            with Path(path).open("wb") as stream:
                yield stream
        else:
            is_empty = earlier is not None and earlier.st_size == 0
            with _filling(path) if is_empty else _drafting(path, earlier) as stream:
                yield stream
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, error.strerror, path) from error


@contextmanager
def _filling(path: str) -> Iterator[IO[bytes]]:
    """Write an empty file in place: whoever made it, as `tempfile` does, may hold it open."""
    descriptor = os.open(path, os.O_WRONLY)
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            yield stream
    except BaseException:
        with suppress(OSError):
            os.ftruncate(descriptor, 0)
        raise
    finally:
        os.close(descriptor)


@contextmanager
def _drafting(path: str, earlier: os.stat_result | None) -> Iterator[IO[bytes]]:
    """Write a new file beside the target, and rename it."""
    target = Path(os.path.realpath(path))
    if earlier and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    draft = target.with_name(f".{target.name[:32]}.{os.urandom(8).hex()}.tmp")
    try:
        # Nobody may open the draft of a private file before it has that file's permissions.
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if earlier else 0o666)) as stream:
            if earlier:
                with suppress(OSError):  # Some file systems have no permissions.
                    os.fchmod(stream.fileno(), stat.S_IMODE(earlier.st_mode))
            yield stream
            if earlier:
                # Without this, a power cut could leave the name on data that was never written.
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
