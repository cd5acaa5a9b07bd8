"""pytest loads this wherever Sessionsite is installed, so it imports nothing of ours until the fixture is used."""

from collections.abc import Iterator
from typing import Any

import pytest


@pytest.fixture
def sessionsite(db: None) -> Iterator[Any]:
    """An `inbox.testing.Kit`."""
    from inbox.testing import Kit

    with Kit() as kit:
        yield kit
