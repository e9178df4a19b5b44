import os
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from batches import PATIENCE, has_ended, hooked, wait_for, write_curve, write_loose_model

import purrform
from purrform.batch.inputs import InputStore
from purrform.batch.jobs import Job, Made, Settings, Wander
from purrform.batch.run import NAME, Ledger


def start(folder, **env):
    return subprocess.Popen(
        [sys.executable, "-m", "purrform", "batch", "jobs.toml", "--processes", "1"],
        cwd=folder,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell has its background jobs ignore Ctrl-C, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_outputs_are_those_of_animate_and_only_stale_ones_are_redone(tmp_path):
    write_curve(tmp_path / "a.csv")
    write_curve(tmp_path / "b.csv")
    purrform.animate(tmp_path / "a.csv", tmp_path / "c.purr", height=0.4)
    jobs, out = tmp_path / "jobs.toml", tmp_path / "out"
    text = 'curves = ["*.csv", "c.purr"]\nstyles = "happy"\nformats = ["bvh", "purr"]\nspeed = 2\n'
    jobs.write_text(text)
    calls = []
    first = purrform.run_batch(jobs, processes=2, progress=lambda *counts: calls.append(counts))
    assert (len(first.written), first.failed) == (6, {})
    assert calls == [(done, 6) for done in range(7)]
    for source in ("a.csv", "c.purr"):
        purrform.animate(tmp_path / source, tmp_path / "alone.bvh", style="happy", speed=2)
        assert (out / f"{source[0]}-happy.bvh").read_text() == (tmp_path / "alone.bvh").read_text()

    (tmp_path / "a.csv").touch()
    assert len(purrform.run_batch(jobs).skipped) == 6

    write_curve(tmp_path / "b.csv", 1.5)
    jobs.write_text(text + "fps = 20")
    assert purrform.run_batch(jobs, processes=1).skipped == ["a-happy.purr", "c-happy.purr"]


def test_failed_jobs_are_listed_and_cost_no_others(tmp_path):
    for name in ("fatal", "good", "walled"):
        write_curve(tmp_path / f"{name}.csv")
    (tmp_path / "empty.csv").write_text("t,x,y\n")
    (tmp_path / "torn.glb").write_bytes(b"glTF")
    (tmp_path / "out" / "walled.glb").mkdir(parents=True)
    (tmp_path / "jobs.toml").write_text(
        '[[jobs]]\ncurves = "*.csv"\n[[jobs]]\nwanders = 2\nrigs = "torn.glb"'
    )
    command = start(tmp_path, PYTHONPATH=hooked(tmp_path))
    out, errors = command.communicate(timeout=PATIENCE)
    assert (command.returncode, out) == (1, "out: 1 written, 0 up to date, 5 failed.\n")
    listed = {tuple(each.split("\n  ")[1:]): each for each in errors.strip().split("\nFailed: ")}
    assert listed["empty.glb",].startswith("empty.csv")
    assert "signal 9" in listed["fatal.glb",]
    assert "Cannot write" in listed["walled.glb",]
    assert "cut short" in listed["torn-wander-0000.npz", "torn-wander-0001.npz"]
    assert {file.name for file in (tmp_path / "out").iterdir()} == {NAME, "good.glb", "walled.glb"}


def test_ctrl_c_keeps_what_is_finished_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "jobs.toml").write_text("wanders = 5000\nseconds = 5")
    (tmp_path / "temp").mkdir()
    command = start(tmp_path, TMPDIR=str(tmp_path / "temp"))
    try:
        wait_for((tmp_path / "out" / "wander-0002.npz").exists)
        (child,) = psutil.Process(command.pid).children()
        command.send_signal(signal.SIGINT)
        errors = command.communicate(timeout=PATIENCE)[1]
    finally:
        command.kill()
    assert command.returncode == 130
    assert errors.strip().endswith("run the batch again to resume.")
    assert has_ended(child)
    assert not any((tmp_path / "temp").iterdir())
    for file in (tmp_path / "out").iterdir():
        assert file.name == NAME or np.load(file)["positions"].shape[0] == 301
    (tmp_path / "jobs.toml").write_text("wanders = 1\nseconds = 5")
    assert purrform.run_batch(tmp_path / "jobs.toml").skipped == ["wander-0000.npz"]


def test_the_ledger_knows_an_output_by_its_content_and_survives_a_torn_line(tmp_path):
    a, b = (Job(name, Wander(0, 5), None, None, Settings()) for name in ("a.npz", "b.npz"))
    Ledger(tmp_path).write(a, Made(b"one", ()))
    with (tmp_path / NAME).open("a") as lines:
        lines.write('[]\n{"output": "b.n')
    Ledger(tmp_path).write(b, Made(b"two", ()))
    os.utime(tmp_path / "a.npz", (0, 0))
    assert Ledger(tmp_path).has(a)
    assert Ledger(tmp_path).has(b)
    (tmp_path / "a.npz").write_bytes(b"eno")
    (tmp_path / "b.npz").unlink()
    with pytest.raises(purrform.PurrformError, match="changed after the batch wrote it"):
        Ledger(tmp_path).has(a)
    assert not Ledger(tmp_path).has(b)


def test_a_batch_replaces_only_what_it_wrote_and_nobody_has_changed(tmp_path):
    for name in ("walk", "trot", "run"):
        write_curve(tmp_path / f"{name}.csv")
    purrform.animate(tmp_path / "walk.csv", tmp_path / "walk.purr", style="happy")
    jobs, text = tmp_path / "jobs.toml", 'folder = "."\ncurves = "*.csv"\nformats = "purr"\n'
    jobs.write_text(text)
    mine = (tmp_path / "walk.purr").read_bytes()
    first = purrform.run_batch(jobs, processes=1)
    assert sorted(first.written) == ["run.purr", "trot.purr"]
    assert "not written by this batch" in first.failed["walk.purr"]

    purrform.add_layer(tmp_path / "trot.purr", "tail-wag", tmp_path / "run.csv")
    jobs.write_text(f"{text}speed = 2")
    second = purrform.run_batch(jobs, processes=1)
    assert second.written == ["run.purr"]
    assert "changed after the batch wrote it" in second.failed["trot.purr"]
    assert (tmp_path / "walk.purr").read_bytes() == mine
    assert len(purrform.load(tmp_path / "trot.purr").layers) == 1


def test_an_output_is_the_batchs_own_without_the_ledger_or_before_its_last_line(tmp_path):
    job = Job("a.npz", Wander(0, 5), None, None, Settings())
    Ledger(tmp_path).write(job, Made(b"one", ()))
    (tmp_path / NAME).unlink()
    Ledger(tmp_path).write(job, Made(b"one", ()))
    Ledger(tmp_path).write(job, Made(b"two", ()))
    (tmp_path / "a.npz").write_bytes(b"one")  # as if it were killed before the rename
    Ledger(tmp_path).write(job, Made(b"three", ()))
    assert (tmp_path / "a.npz").read_bytes() == b"three"


def test_a_models_key_follows_the_files_beside_it(tmp_path):
    write_loose_model(tmp_path)
    model, inputs = str(tmp_path / "beast.gltf"), InputStore()
    key = inputs.key(model, True)
    with (tmp_path / "fur.png").open("ab") as texture:
        texture.write(b"more")
    assert InputStore().key(model, True) != key
    with pytest.raises(purrform.PurrformError, match="changed while the batch ran"):
        inputs.content(key)


def test_without_dask_a_scheduler_is_refused_with_the_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "purrform.batch.cluster", raising=False)
    with pytest.raises(purrform.PurrformError, match="dask extra"):
        purrform.run_batch("jobs.toml", scheduler="tcp://127.0.0.1:0")
