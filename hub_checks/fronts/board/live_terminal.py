"""An agent's pane over a socket: frames go out, and what the owner types comes in."""

import asyncio
import contextlib
import time

from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from hub_checks.flows.teams import terminals

from .access import Access
from .visit import PATIENCE, Visit

# Between two looks at the screen: while it changes or is typed to, and once it is still.
QUICK, SLOW = 0.04, 0.3
AGENT_GONE, COME_AGAIN = 4000, 4001


async def serve(access: Access, socket: WebSocket) -> None:
    address = socket.query_params.get("of", "")
    found = await run_in_threadpool(lambda: terminals.find(Visit(access, {}).viewer, [address]))
    await socket.accept()
    with contextlib.suppress(WebSocketDisconnect):
        await socket.close(await _relay(socket, found[address]) if found else AGENT_GONE)


async def _relay(socket: WebSocket, terminal: terminals.Terminal) -> int:
    """Returns why it ended."""
    shown, pause, awake = None, QUICK, time.monotonic()
    while frame := await run_in_threadpool(terminal.frame):
        pause = QUICK if frame != shown else min(pause * 1.3, SLOW)
        if frame != shown:
            await socket.send_json((shown := frame)._asdict())
        try:
            typed = await asyncio.wait_for(socket.receive_text(), pause)
        except TimeoutError:
            typed = ""
        # What was typed while the board was suspended must not arrive now.
        if time.monotonic() - awake > PATIENCE:
            return COME_AGAIN
        awake = time.monotonic()
        if typed:
            await run_in_threadpool(terminal.type, typed)
            pause = 0.01
    return COME_AGAIN if await run_in_threadpool(terminal.is_running) else AGENT_GONE
