"""`bin/hub` inside walls: it passes its words, input and output through the door. See `base/door`."""

import os
import select

from hub_checks.base import door

BLOCK_BYTES = 65_536
NO_DOOR = b"hub: the hub cannot be reached from these walls: they are a check's, or their session has ended\n"


def is_needed(root: str, command: str) -> bool:
    return command not in door.RUN_INSIDE and door.is_inside(root)


def main(root: str, words: list[str]) -> int:
    try:
        way = _find(root)
        bell = os.open(f"{way}/{door.BELL}", os.O_WRONLY | os.O_NONBLOCK)
        os.mkdir(place := f"{way}/{os.urandom(8).hex()}")
    except OSError:
        _write(2, NO_DOOR)
        return 3
    request = os.open(f"{place}/{door.REQUEST}", os.O_WRONLY | os.O_CREAT, 0o600)
    _write(request, door.pack(_cwd(), os.getppid(), words))
    os.close(request)
    spare, output, errors, end = (_new_pipe(f"{place}/{name}") for name in (*door.STREAMS, door.END))
    feed = os.open(f"{place}/{door.STREAMS[0]}", os.O_WRONLY | os.O_NONBLOCK)
    _write(bell, f"{os.path.basename(place)}\n".encode())
    # The bell reports an error once nobody listens.
    if end in _ready({end: select.POLLIN, bell: 0}) and os.read(end, 1) == door.TAKEN:
        os.close(spare)
        if code := _relay(feed, _takes_input(words), {output: 1, errors: 2}, end):
            return int(code)
    _write(2, NO_DOOR)
    return 3


def _find(root: str) -> str:
    doors = door.all_doors(root)
    if os.path.dirname(named := os.environ.get(door.VARIABLE, "")) == doors:
        return named
    ways = (f"{doors}/{name}" for name in os.listdir(doors))
    return next((way for way in ways if way != door.sign(root)), doors)


def _cwd() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return ""


def _new_pipe(path: str) -> int:
    os.mkfifo(path, 0o600)
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def _takes_input(words: list[str]) -> bool:
    """Any other command must leave its input alone, which may be the rest of a loop's."""
    asks = any(word in ("-", "--stdin", "/dev/stdin") or word.endswith("=-") for word in words)
    return asks or (words[0] in ("hook", "mcp") and not os.isatty(0))


def _relay(feed: int, has_input: bool, outputs: dict[int, int], end: int) -> bytes:
    """Copy in both directions until the command ends. Returns its exit code, or nothing if that is lost."""
    unsent = b""
    if not has_input:
        os.close(feed)
    while True:
        waiting = dict.fromkeys([*outputs, end], select.POLLIN)
        if has_input:
            waiting |= {feed: select.POLLOUT} if unsent else {0: select.POLLIN}
        ready = _ready(waiting)
        for source in ready & outputs.keys():
            if block := os.read(source, BLOCK_BYTES):
                _write(outputs[source], block)
            else:
                del outputs[source]
        if end in ready and not (_ready(dict.fromkeys(outputs, select.POLLIN), 0) if outputs else ()):
            return os.read(end, 16)
        try:
            if 0 in ready and not (unsent := os.read(0, BLOCK_BYTES)):
                has_input = False
                os.close(feed)
            elif feed in ready:
                unsent = unsent[os.write(feed, unsent) :]
        except BlockingIOError:
            continue
        except OSError:  # The command reads no more, or there is no input.
            has_input = False
            os.close(feed)


def _ready(events: dict[int, int], milliseconds: int | None = None) -> set[int]:
    poller = select.poll()
    for descriptor, event in events.items():
        poller.register(descriptor, event)
    return {descriptor for descriptor, _ in poller.poll(milliseconds)}


def _write(descriptor: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(descriptor, data) :]
        except BlockingIOError:
            _ready({descriptor: select.POLLOUT})
        except BrokenPipeError:
            return
