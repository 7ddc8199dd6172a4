"""Whether comms is on, and its active hours in the owner's time zone."""

from __future__ import annotations

import time
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hub_checks.adapters import chat, forges
from hub_checks.base import config
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError

if TYPE_CHECKING:
    from hub_checks.base.config_schema import Config

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
TICK_MINUTES = (7, 22, 37, 52)
TICK_SECONDS = 900
MOST_COUNTED_SECONDS = 30 * DAY
HOW_TO_TURN_ON = f"set {chat.DEFAULT}.user, or owners under {' or '.join(forges.FORGES)}, in {config.FILE}"


def is_on(values: Config) -> bool:
    return chat.is_on(chat.settings(values)) or forges.is_any_followed(values)


def is_active(values: Config, at: float | None = None) -> bool:
    """Whether now, or `at`, is in the active hours. Those past midnight belong to the day before."""
    try:
        zone = ZoneInfo(values.comms.timezone) if values.comms.timezone else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise HubError(f"comms.timezone in {config.FILE} must be a zone such as Europe/Berlin") from None
    now = datetime.fromtimestamp(time.time() if at is None else at, zone)
    (start, end), clock = values.comms.hours.split("-"), now.strftime("%H:%M")
    if start > end > clock:
        return DAYS[now.weekday() - 1] in values.comms.days
    return DAYS[now.weekday()] in values.comms.days and start <= clock and (clock < end or end < start)


def missed_ticks(values: Config, last: float, now: float) -> int:
    """Count the ticks that were due after `last`, without the one that is due now."""
    last = max(last, now - MOST_COUNTED_SECONDS)
    first = int(last) + (TICK_MINUTES[0] * 60 - int(last) - 1) % TICK_SECONDS + 1
    return sum(is_active(values, due) for due in range(first, int(now) - TICK_SECONDS + 1, TICK_SECONDS))
