"""The kinds of approval, which are registered by name."""

import sys

import pytest
from support.shell import PROJECT, run

from hub_checks.base.errors import UnknownError
from hub_checks.flows import approving


@pytest.mark.parametrize("name", approving.KINDS)
def test_each_name_leads_to_the_module_that_asks_for_that_kind(name):
    assert name == approving.kind_named(name).KIND


def test_a_kind_from_a_newer_version_is_unknown():
    with pytest.raises(UnknownError, match="bin/hub update"):
        approving.kind_named("teleport")


def test_the_order_command_loads_neither_comms_nor_teams():
    program = "import sys, hub_checks.fronts.cli.order, hub_checks.flows.approving; print(*sys.modules)"
    loaded = run(sys.executable, "-c", program, cwd=PROJECT).stdout.split()
    assert [name for name in loaded if ".comms" in name or ".teams" in name] == []
