import numpy as np
import pytest


@pytest.fixture(scope="session")
def blobs():
    """Two classes that differ in columns 0 and 1, whose units are far apart. Columns 2 and 3 are noise."""
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    return (rng.normal(size=(400, 4)) + np.outer(y, [2.5, 2.5, 0, 0])) * [1, 1000, 1, 1], y


@pytest.fixture
def table(tmp_path, blobs):
    lines = [",".join([*map(str, row), ["ham", "spam"][label]]) for row, label in zip(*blobs, strict=True)]
    (path := tmp_path / "mail.csv").write_text("\n".join(["links,bytes,hour,day,kind", *lines]))
    return path
