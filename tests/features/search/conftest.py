import json

import pytest


@pytest.fixture
def search(hub):
    def search(*args, **options):
        return json.loads(hub.run("brain", "search", "--json", *args, **options).stdout)

    return search


@pytest.fixture
def status(hub):
    return lambda: json.loads(hub.run("brain", "status", "--json").stdout)
