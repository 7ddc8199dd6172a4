"""Gives any pytest the --hub-* options. `-p` in pytest.ini would need pytest 8.4 or later."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / ".hub"))
pytest_plugins = ["hub_checks.plugin"]
