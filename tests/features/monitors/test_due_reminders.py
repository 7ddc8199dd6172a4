from support.hubs import APP
from support.shell import write


def test_the_scheduled_run_tells_once_of_a_reminder_whose_time_has_come(hub, monitors):
    lines = "- 2020-01-01 14:00: Call the vendor\n- 2020-01-01: Only a date\n- 2999-01-01 09:00: Later\n"
    write(hub / APP / "REMINDERS.md", lines)
    hub.run("monitor", "--auto", "--dry-run")
    assert not monitors.notifications()
    hub.run("monitor", "--auto")
    write(hub / "REMINDERS.md", "- 2020-01-02 09:00: Send the invoice\n")
    hub.run("monitor", "--auto")
    first, second = monitors.notifications()
    assert f"{APP}: Call the vendor" in first
    assert "hub: Send the invoice" in second
