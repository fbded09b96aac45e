"""Writing a file so that it is either whole or not there: an earlier file is never damaged."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engine.errors import InputError
from engine.support.paths import followed, reachable, windows_name_fault

_NO_ROOM = "the disk is full. Free some space, or choose another disk"
_NO_FOLDER = "its folder does not exist. Choose another folder"
_NOT_ALLOWED = (
    "it is open in another program, or it or its folder is read-only. Close it, or choose another place"
)
_CAUSES = {
    errno.ENOSPC: _NO_ROOM,
    errno.EDQUOT: _NO_ROOM,
    errno.EFBIG: "it would be larger than this disk allows. Choose another disk",
    errno.ENOENT: _NO_FOLDER,
    errno.ENOTDIR: _NO_FOLDER,
    errno.EACCES: _NOT_ALLOWED,
    errno.EPERM: _NOT_ALLOWED,
    errno.EBUSY: _NOT_ALLOWED,
    errno.EROFS: "the disk is read-only. Choose another place",
}


def check_writable(path: Path | str) -> None:
    """Refuse, before any work is done, a target that plainly cannot be written."""
    if sys.platform == "win32" and (fault := windows_name_fault(Path(path).name)):
        raise _refusal(Path(path), f"{fault}. Choose another name")
    path = reachable(path)
    with _explained(path):
        if path.exists() and not path.is_file():
            raise _refusal(path, "it is a folder or a device. Choose a file name")
        if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise _refusal(path, "it is read-only. Choose another name")
        if not path.parent.is_dir():
            raise _refusal(path, _NO_FOLDER)
        if not os.access(path.parent, os.W_OK):
            raise _refusal(path, "its folder is read-only. Choose another folder")


@contextmanager
def atomic_write(path: Path | str) -> Iterator[Path]:
    """Yield a temporary file with the same suffix, which takes the place of `path` if all goes well.

    A replaced file keeps its permissions, and a link to it stays a link.
    """
    path = Path(path)
    check_writable(path)
    target = followed(path)
    temporary = target.with_name(f".{target.stem[:40]}-{secrets.token_hex(4)}.partial{path.suffix}")
    with _explained(path):
        # While it is written, the copy of a private file is private too.
        temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                _copy_permissions(target, temporary)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


def _copy_permissions(source: Path, target: Path) -> None:
    # Some disks, such as memory sticks, have neither groups nor modes.
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(target, -1, source.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(source, target)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).partition("\n")[0]
        raise _refusal(path, cause) from None


def _refusal(path: Path, cause: str) -> InputError:
    return InputError(f"{path.name or path} was not written: {cause}.")
