import numpy as np
import psutil
import pytest
from batches import Cluster, has_ended, wait_for, write_curve, write_loose_model

import purrform
from purrform.batch.wander import wander

JOBS = """
rigs = [{ model = "beast.gltf", map = "beast.json", height = 0.3 }]
fps = 20
[[jobs]]
wanders = 30
seconds = 6
[[jobs]]
curves = ["fatal.csv", "walk.csv"]
"""


def test_a_cluster_finishes_a_batch_though_a_worker_is_killed(tmp_path):
    from distributed import Client

    home, lines, orphans = tmp_path / "home", [], []

    def kill_a_worker(done, total):
        """Once both have made something, with jobs still to come."""
        first = psutil.Process(cluster.processes["first"].pid) if not orphans else None
        if first and done >= 6 and first.children():
            assert done < total - 3
            orphans.extend(first.children())
            cluster.kill("first")

    with Cluster(tmp_path) as cluster:
        cluster.add_worker("first")
        cluster.add_worker("second")
        home.mkdir()
        write_loose_model(home)
        write_curve(home / "walk.csv")
        write_curve(home / "fatal.csv")
        (home / "jobs.toml").write_text(JOBS)
        with Client(cluster.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == 2)
        for process in cluster.processes.values():
            sockets = psutil.Process(process.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}

        result = purrform.run_batch(
            home / "jobs.toml", scheduler=cluster.address, progress=kill_a_worker
        )

        assert len(result.written) == len(set(result.written)) == 31
        assert list(result.failed) == ["beast-fatal.glb"]
        assert "signal 9" in result.failed["beast-fatal.glb"]
        assert orphans
        wait_for(lambda: all(map(has_ended, orphans)))
        assert cluster.received("first").count("beast.gltf") == 1
        assert sorted(cluster.received("second")) == [
            "beast.gltf",
            "beast.json",
            "fatal.csv",
            "walk.csv",
        ]
        assert not psutil.Process(cluster.processes["second"].pid).children()
        assert not list(tmp_path.rglob("purrform-batch-*"))

        def lose_the_scheduler(line):
            lines.append(line)
            cluster.kill("scheduler")

        cluster.kill("second")
        (home / "out" / "beast-wander-0000.npz").unlink()
        with pytest.raises(purrform.PurrformError, match="Lost the scheduler"):
            purrform.run_batch(
                home / "jobs.toml", scheduler=cluster.address, report=lose_the_scheduler
            )
        assert lines == ["The cluster has no workers. Waiting for one."]

    animal = {"anatomy": home / "beast.json", "height": 0.3}
    purrform.animate(home / "walk.csv", home / "a.glb", rig=home / "beast.gltf", fps=20, **animal)
    assert (home / "out" / "beast-walk.glb").read_bytes() == (home / "a.glb").read_bytes()
    rig = purrform.load_rig(home / "beast.gltf", **animal)
    for seed in range(1, 30, 4):
        with np.load(home / "out" / f"beast-wander-{seed:04}.npz") as data:
            here = purrform.plan(wander(rig, seed, 6)).pose(data["times"]).world()[0]
            assert abs(data["positions"] - here).max() < 1e-5
