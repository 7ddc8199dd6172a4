"""RSpec: having it load startup/rspec.rb."""

import shlex

from .request import Request


def arrange(request: Request) -> None:
    request.add("SPEC_OPTS", "--require", shlex.quote(f"{request.startup}/rspec.rb"))
    # Spring would serve the code that it loaded for an earlier run.
    request.env["DISABLE_SPRING"] = "1"
