"""Replacing a file so that a failure leaves the earlier one whole."""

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
    """Open a new file that takes the place of `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    earlier = target.stat() if target.exists() else None
    if earlier and not stat.S_ISREG(earlier.st_mode):
        # A pipe or a device has no contents to protect, and must stay what it is.
        with target.open("wb") as stream:
            yield stream
        return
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
    except BaseException as error:
        with suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, error.strerror, path) from error
        raise
