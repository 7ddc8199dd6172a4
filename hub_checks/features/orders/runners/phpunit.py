"""PHPUnit: startup/phpunit.php has it write a JUnit report."""

import re
from collections.abc import Iterator

from hub_checks.base import files

from .request import Request
from .results import Outcome, Report, Result, Test

UNLOADED = re.compile(r"^(?:PHP )?(?:Fatal|Parse) error: +(.+?) in (/.+?\.php)(?::\d+| on line \d+)$", re.M)


def arrange(request: Request) -> None:
    folder = f"{request.reports}/.php"
    files.write_atomic(f"{folder}/hub.ini", f'auto_prepend_file="{request.startup}/phpunit.php"\n')
    # An empty entry stands for PHP's own folder.
    request.env["PHP_INI_SCAN_DIR"] = f"{request.env.get('PHP_INI_SCAN_DIR', '')}:{folder}"


def read(request: Request, output: str) -> Iterator[Report]:
    """A file that cannot be loaded ends PHPUnit before it has written a report."""
    if request.written("phpunit.started") and not request.written("phpunit.*.xml"):
        errors = UNLOADED.findall(output)
        results = {
            Test(request.relative(path), "", ""): Result(Outcome.UNLOADED, why) for why, path in errors
        }
        yield Report("phpunit", results, "PHPUnit wrote no report")
