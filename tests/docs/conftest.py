import pytest
from attackbase.schemas.home import Home


@pytest.fixture(scope="session")
def starter_home(tmp_path_factory, _new_warehouses):
    """A new warehouse. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("starter")
    _new_warehouses.create(Home(folder), "test", with_starter=True)
    return folder
