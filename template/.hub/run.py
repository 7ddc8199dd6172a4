"""What bin/hub runs. The hub is found from this file's own path, never from the environment."""

import gc
import os
import sys

here = os.path.dirname(os.path.realpath(__file__))
sys.path.insert(0, here)
if sys.argv[1:2] == ["hook"]:
    # A hook lives for milliseconds; collecting garbage and tearing down would take a tenth of them.
    gc.disable()
    from hub_checks.hooks.main import main

    os._exit(main(os.path.dirname(here), sys.argv[2:]))
else:
    gc.set_threshold(50_000)
    from hub_checks.cli.main import main

    sys.exit(main(os.path.dirname(here), sys.argv[1:]))
