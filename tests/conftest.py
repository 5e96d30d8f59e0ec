import gc
import os

import pytest
from hypothesis import HealthCheck, settings

# On small tables more threads only wait for one another, badly so on a busy machine.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

# By default, a tenth of the time goes on searching the libraries' objects for garbage.
gc.set_threshold(20_000)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all-seeds", action="store_true", help="Run each sweep in full.")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server or a browser."""
    return os.cpu_count() + 1


@pytest.fixture
def seeds(request):
    """Those of a test with the mark `sweep`."""
    counts = request.node.get_closest_marker("sweep").kwargs
    return range(counts["full" if request.config.getoption("all_seeds") else "few"])
