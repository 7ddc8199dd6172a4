from collections.abc import Sequence
from typing import Annotated, Literal

import pytest

from hub_checks.adapters.hosts import allowed
from hub_checks.base.errors import UsageError
from hub_checks.flows.operations.call import About, Call, Result
from hub_checks.flows.operations.inputs import Name
from hub_checks.fronts.mcp.table import Tool
from hub_checks.fronts.mcp.tools import TOOLS


def paint(
    call: Call,
    wall: Annotated[Name, About("Which one", least=1)],
    coats: Annotated[int, About(most=3)] = 1,
    colours: Sequence[Name] = (),
    finish: Literal["gloss", "matt"] | None = None,
    *,
    is_owner: bool = False,
) -> Result:
    """Paint
    a wall.

    The model is not told this.
    """
    result = Result(f"{wall} {coats} {list(colours)} {finish} {is_owner}")
    result.caveat = "still wet"
    return result


def test_a_signature_gives_the_schema():
    assert Tool(paint).description == "Paint a wall."
    assert Tool(paint).schema() == {
        "type": "object",
        "properties": {
            "wall": {"type": "string", "description": "Which one"},
            "coats": {"type": "integer"},
            "colours": {"type": "array", "items": {"type": "string"}},
            "finish": {"type": "string", "enum": ["gloss", "matt"]},
        },
        "required": ["wall"],
    }


def test_input_is_converted_and_the_caveat_follows_the_text():
    given = {"wall": "north", "coats": "2", "colours": None}
    assert Tool(paint).run(None, given) == "north 2 [] None False\nstill wet"


@pytest.mark.parametrize(
    ("name", "value"),
    [("wall", ""), ("wall", "x" * 201), ("coats", 4), ("colours", ["x" * 201]), ("is_owner", True)],
)
def test_limits_hold_and_a_fronts_own_parameter_is_not_offered(name, value):
    with pytest.raises(UsageError, match=name):
        Tool(paint).run(None, {"wall": "north", name: value})


def test_the_tools_that_run_commands_are_not_allowed_without_asking():
    assert {"order_new", "order_run"} <= TOOLS.keys() - set(allowed.TOOLS)
    assert {"brief", "journal"} <= set(allowed.TOOLS)
