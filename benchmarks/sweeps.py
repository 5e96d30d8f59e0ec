"""The tests that try a few seeds, on all of their seeds: python -m benchmarks.sweeps"""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main(["-m", "sweep", "--all-seeds", *sys.argv[1:]]))
