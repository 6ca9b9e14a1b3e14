import pytest

SEED = 1_000_000


def require(library):
    pytest.importorskip(library, reason=f"needs {library}: run .ci/libraries")
