"""A real Ray cluster of two nodes, which stays on loopback."""

import secrets
import signal
import tempfile
from pathlib import Path

import pytest

from tests import ROOT

NODE = {
    "num_cpus": 1,
    "node_ip_address": "127.0.0.1",
    "include_dashboard": False,
    "include_log_monitor": False,
}


@pytest.fixture(scope="module")
def cluster():
    with (
        pytest.MonkeyPatch.context() as patch,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,  # short, as sockets' paths must be
    ):
        # Without this file the head asks the clouds' metadata addresses, even with usage statistics off.
        (Path(home) / "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",  # or it reports that statistics are off
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_TMPDIR": home,
            "PYTHONPATH": str(ROOT),
        }
        for name, value in settings.items():
            patch.setenv(name, value)
        from ray._private.ray_constants import ENABLE_RAY_CLUSTER
        from ray.cluster_utils import Cluster

        assert not ENABLE_RAY_CLUSTER
        cluster, on_sigterm = Cluster(), signal.getsignal(signal.SIGTERM)
        try:
            with patch.context() as starting:
                starting.setenv("HOME", home)
                cluster.add_node(**NODE, no_monitor=True)
            cluster.add_node(**NODE)
            yield cluster
        finally:
            cluster.shutdown()
            signal.signal(signal.SIGTERM, on_sigterm)
