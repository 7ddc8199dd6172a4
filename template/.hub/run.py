"""What bin/hub runs. The hub is found from this file's own path, never from the environment."""

import os
import sys

here = os.path.dirname(os.path.realpath(__file__))
sys.path.insert(0, here)
if sys.argv[1:2] == ["hook"]:
    from hub_checks.hooks.main import main

    sys.exit(main(os.path.dirname(here), sys.argv[2:]))
else:
    from hub_checks.cli.main import main

    sys.exit(main(os.path.dirname(here), sys.argv[1:]))
