import pytest


@pytest.fixture(scope="module", autouse=True)
def _each_new_warehouse_made_once():
    """Not here, where making a warehouse is under test."""
