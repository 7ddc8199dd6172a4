"""Reading text, writing atomically, and locking. Paths are strings, since pathlib is slow to import."""

from __future__ import annotations

import errno
import fcntl
import os
import stat

from .errors import HubError

MAX_TEXT_BYTES = 1_000_000
MAX_DEPTH = 100
TOO_DEEP = f"is over {MAX_DEPTH} folders deep; move its files up"


class Unreadable(HubError):
    """A file that is there, and cannot be read. `cause` is the problem and then any next step."""

    def __init__(self, path: str, problem: str, step: str = "") -> None:
        super().__init__(f"{path} {problem}", next_step=step, subject=path)
        self.path, self.problem = path, problem
        self.cause = f"{problem}; {step}" if step else problem


def is_too_deep(directory: str) -> bool:
    """A walk lists such a folder as if it were a note, so that reading it names it."""
    return directory.count("/") > MAX_DEPTH


def read_bytes(path: str, start: int = 0, end: int | None = None, limit: int = MAX_TEXT_BYTES) -> bytes:
    """A missing file raises FileNotFoundError, any other Unreadable."""
    try:
        # Opening a named pipe would otherwise wait for ever.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise Unreadable(path, f"cannot be opened ({error.strerror})") from None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, TOO_DEEP if is_too_deep(path) else "is not a regular file")
        size = max((status.st_size if end is None else end) - start, 0)
        if size > limit:
            raise Unreadable(path, f"is over {limit / 1_000_000:g} MB", "split it")
        return os.pread(descriptor, size, start)
    finally:
        os.close(descriptor)


def read_text(path: str, start: int = 0, end: int | None = None, limit: int = MAX_TEXT_BYTES) -> str:
    """A UTF-8 file with plain newlines. Raises as `read_bytes` does."""
    data = read_bytes(path, start, end, limit)
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(path, f"is not UTF-8 (line {line})", "save it as UTF-8") from None
    if "\0" in text:
        raise Unreadable(path, "is not UTF-8 text (it holds NUL bytes)", "save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def loosely_decoded(data: bytes) -> str:
    """Another program's file as text, whatever it was saved as. For looking, never for writing back."""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", errors="replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: str, content: str | bytes, mode: int = 0o666, durable: bool = False) -> None:
    """Write a file, so that a reader sees all of the old one or all of the new.

    With `durable` it also survives a power cut.
    """
    if not os.path.isdir(os.path.dirname(path)):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    # Threads share a process id, and so may processes in sandboxes.
    temporary = f"{path}.{os.urandom(6).hex()}.tmp"
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
        if durable:
            sync_directory(os.path.dirname(path))
    except OSError as error:
        if os.path.lexists(temporary):
            remove(temporary)
        raise OSError(error.errno, error.strerror, path) from None


def sync_directory(directory: str) -> None:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def touch(path: str) -> None:
    try:
        os.utime(path)
    except FileNotFoundError:
        append(path, "")


def append(path: str, text: str) -> None:
    """Add all of `text` or none, in one write, which concurrent writers cannot split."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    data = text.encode(errors="replace")
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        if (written := os.write(descriptor, data)) < len(data):
            # A cut in the middle of a letter would make the whole file unreadable.
            if (end := os.lseek(descriptor, 0, os.SEEK_CUR)) == os.fstat(descriptor).st_size:
                os.ftruncate(descriptor, end - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:
        pass


def remove_empty_parents(path: str) -> None:
    """Remove the empty folders above a path: all inside the home directory, elsewhere only the nearest."""
    home = os.path.expanduser("~").rstrip("/") + "/"
    try:
        os.rmdir(path := os.path.dirname(path))
        while (path := os.path.dirname(path)).startswith(home):
            os.rmdir(path)
    except OSError:
        pass


def list_names(directory: str) -> list[str]:
    try:
        return sorted(os.listdir(directory))
    except (FileNotFoundError, NotADirectoryError):
        return []


def signature(path: str) -> int:
    """A number that changes whenever the file does; 0 when there is no such file."""
    try:
        return signature_of(os.stat(path))
    except OSError:
        return 0


def signature_of(status: os.stat_result) -> int:
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def is_locked(path: str) -> bool:
    """Whether someone holds the `Lock` at this path. Those who only ask never count."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


class Lock:
    """Held until the block ends or the process dies, so it is never stale.

    One that is only `to_read` is done without where it cannot be made: on a read-only hub, or in a sandbox.
    """

    def __init__(self, path: str, wait: bool = True, to_read: bool = False) -> None:
        self.path, self.wait, self.to_read = path, wait, to_read

    def __enter__(self) -> None:
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self.descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError:
            if not self.to_read:
                raise
            self.descriptor = os.open(os.devnull, os.O_RDONLY)
            return
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_EX | (0 if self.wait else fcntl.LOCK_NB))
        except BlockingIOError:
            os.close(self.descriptor)
            raise

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)
