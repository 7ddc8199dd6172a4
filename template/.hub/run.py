"""What bin/hub runs. The hub is found from this file's own path, never from the environment."""

import gc
import os
import sys

here = os.path.dirname(os.path.realpath(__file__))
root, front = os.path.dirname(here), sys.argv[1] if len(sys.argv) > 1 else ""
# Last, so that no stray file here can stand in for a library.
sys.path.append(here)
# Collecting garbage and tearing down would take a tenth of a run. Imports alone stay below this.
gc.set_threshold(400_000)
# On a full disk, some Pythons keep half of a .pyc file, and fail on it ever after.
disk = os.statvfs(here)
sys.dont_write_bytecode = disk.f_bavail * disk.f_frsize < 20_000_000
from hub_checks.fronts.hooks import module_finder  # noqa: E402

module_finder.install(here)
# Inside walls the runtime cannot be written, which few other places share.
if disk.f_flag & os.ST_RDONLY or "AGENT_WALLS" in os.environ:
    from hub_checks.fronts.hooks import knock

    if knock.is_needed(root, front):
        os._exit(knock.main(root, sys.argv[1:]))
if front == "hook":
    from hub_checks.fronts.hooks.agent_hooks import main

    os._exit(main(root, sys.argv[2:]))
elif front == "gate":
    from hub_checks.fronts.hooks.git_hooks import main

    os._exit(main(root, sys.argv[2:]))
elif front == "shim":
    from hub_checks.fronts.hooks.shim import main

    os._exit(main(root, sys.argv[2:]))
else:
    from hub_checks.fronts.cli.main import main

    code = main(root, sys.argv[1:])
    gc.freeze()
    sys.exit(code)
