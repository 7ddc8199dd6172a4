"""Exchanging two files in one step, so that whatever a path held at that instant is kept."""

import ctypes
import errno
import os

CURRENT_DIRECTORY = -100
# RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS.
EXCHANGE = 2
UNSUPPORTED = (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP)


def swap(ours: str, theirs: str) -> None:
    libc, one, other = ctypes.CDLL(None, use_errno=True), os.fsencode(ours), os.fsencode(theirs)
    code = errno.ENOSYS
    if hasattr(libc, "renameat2"):
        code = (
            libc.renameat2(CURRENT_DIRECTORY, one, CURRENT_DIRECTORY, other, EXCHANGE) and ctypes.get_errno()
        )
    elif hasattr(libc, "renamex_np"):
        code = libc.renamex_np(one, other, EXCHANGE) and ctypes.get_errno()
    if code in UNSUPPORTED:
        # Network file systems have no exchange. A link still keeps what is written to the old file.
        os.rename(ours, f"{ours}.new")
        os.link(theirs, ours, follow_symlinks=False)
        os.rename(f"{ours}.new", theirs)
    elif code:
        raise OSError(code, os.strerror(code), theirs)
