"""What a feature wants the brief and the doctor to raise, until it replaces its list."""

from hub_checks.base import store
from hub_checks.base.hub import Hub
from hub_checks.base.records.alerts import ALERTS, Raised
from hub_checks.base.records.alerts import Alert as Alert
from hub_checks.base.records.alerts import new_alert as new_alert

from . import damage


def replace(hub: Hub, feature: str, alerts: list[Alert]) -> None:
    """Make these the feature's only alerts."""
    if alerts:
        ALERTS.at(hub, feature).write(Raised(alerts))
    else:
        ALERTS.at(hub, feature).remove()


def recorded(hub: Hub, feature: str) -> list[Alert]:
    """A feature's alerts, open or not. A list that is damaged gives one alert, which says so."""
    try:
        raised = ALERTS.at(hub, feature).load()
    except store.Unusable as error:
        return [damage.alert(hub, error)]
    return raised.alerts if raised else []


def stored(hub: Hub, feature: str) -> list[Alert]:
    """A feature's alerts, or none if its list is missing or damaged."""
    raised = ALERTS.at(hub, feature).read()
    return raised.alerts if raised else []
