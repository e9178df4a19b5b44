"""An input just over a limit is refused in one line, before any mesh is rigged."""

import pytest
from purrs import FORMAT_1, unzipped, with_value, zipped

from purrform.rig.autorig import rigging


@pytest.fixture
def inputs(tmp_path):
    (tmp_path / "walk.csv").write_text("t,x,y\n0,0,0\n1,0,1\n")
    (tmp_path / "long.csv").write_text("t,x,y\n0,0,0\n3600.1,0,1\n")
    (tmp_path / "bare.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    (tmp_path / "fine.obj").write_text("v 0 0 0\n" + "f 1 1 1\n" * 2_000_001)
    zipped(tmp_path / "take.purr", files := unzipped(FORMAT_1))
    layers = [{"name": str(n), "tool": "spine"} for n in range(501)]
    zipped(tmp_path / "deep.purr", with_value(files, ("layers",), layers))
    for name, size in {"big.csv": 200, "big.glb": 500, "big.png": 500, "big.purr": 1100}.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(size * 10**6 + 1)


@pytest.mark.usefixtures("inputs")
def test_each_refusal_names_its_limit_and_leaves_the_output_alone(command, tmp_path, monkeypatch):
    monkeypatch.setattr(rigging, "auto_rigged", lambda *_: pytest.fail("The mesh was rigged."))
    (output := tmp_path / "out.purr").write_text("earlier work")
    for arguments, limit in {
        "animate big.csv --rig bare.obj": "200 MB",
        "animate long.csv --rig bare.obj": "one hour",
        "animate big.purr --rig bare.obj": "1 GB",
        "animate deep.purr --rig bare.obj": "500 for a take",
        "animate walk.csv --rig bare.obj --stage big.glb": "500 MB",
        "animate walk.csv --rig bare.obj --stage big.png": "500 MB",
        "animate walk.csv --rig bare.obj --stage fine.obj": "2,000,000",
        "animate walk.csv --rig big.glb": "500 MB",
        "animate walk.csv --clips-from big.glb": "500 MB",
        "layer take.purr --tool spine --wand big.csv": "200 MB",
        "layer take.purr --tool spine --wand long.csv": "one hour",
    }.items():
        code, out, err = command(*arguments.split(), "-o", output.name)
        assert (code, out, err.count("\n")) == (2, "", 1), arguments
        assert f"over the limit of {limit}" in err
        assert output.read_text() == "earlier work"
