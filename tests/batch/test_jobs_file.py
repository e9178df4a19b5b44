import re
from pathlib import Path

import pytest

from purrform import PurrformError
from purrform.batch.jobs import AnimalSpec, Settings, Wander
from purrform.batch.jobs_file import read_jobs

ROOT = Path(__file__).parents[2]


@pytest.fixture
def listed(tmp_path):
    """Reads a jobs file beside some empty files. Gives the jobs by output."""

    def read(text, *files, encoding="utf-8"):
        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "jobs.toml").write_bytes(text.encode(encoding))
        return {job.output: job for job in read_jobs(tmp_path / "jobs.toml")[1]}

    return read


def test_the_manuals_file_multiplies_its_lists(listed, tmp_path):
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs/batches.md").read_text(), re.S)[1]
    files = "models/fox.glb", "wolf.gltf", "wolf.json", "curves/a.csv", "takes/b.purr"
    jobs = listed(text, *files)
    assert len(jobs) == 3 * 3 * 2 * 2 + 1000
    job = jobs["wolf-a-happy.mp4"]
    assert job.animal == AnimalSpec(str(tmp_path / "wolf.gltf"), str(tmp_path / "wolf.json"), 0.7)
    assert (job.source, job.style) == (str(tmp_path / "curves/a.csv"), "happy")
    assert jobs["data/wander-0999.npz"].source == Wander(999, 30)
    assert {job.settings.fps for job in jobs.values()} == {30}


def test_the_example_lists_what_it_says():
    folder, jobs = read_jobs(ROOT / "examples/jobs.toml")
    assert folder.resolve() == ROOT.resolve() / "out/batch"
    assert len(jobs) == 16 + 20


def test_a_job_has_only_the_settings_that_it_uses(listed):
    jobs = listed(
        'fps = 12\nsize = "64x48"\nscale = 2\nseed = 7\nformats = ["GLB", ".png"]\n'
        '[[jobs]]\ncurves = "sample:tour"\nfps = 24\n[[jobs]]\nwanders = 1'
    )
    assert {name: job.settings for name, job in jobs.items()} == {
        "tour.glb": Settings(fps=24, scale=2),
        "tour.png": Settings(size=(64, 48), scale=2),
        "wander-0007.glb": Settings(fps=12),
        "wander-0007.png": Settings(size=(64, 48)),
    }


def test_patterns_pass_over_outputs_and_repeats(listed):
    files = "a/x.purr", "b/x.purr", "b/x [2].purr", "b/.hidden.purr", "out/old.purr"
    jobs = listed("curves = ['**/*.purr', 'b\\x [2].purr']\nname = '{parent}/{curve}'", *files)
    assert set(jobs) == {"a/x.glb", "b/x.glb", "b/x [2].glb"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(listed, encoding):
    jobs = listed('# Zoë\r\ncurves = "café.csv"\r\n', "café.csv", encoding=encoding)
    assert list(jobs) == ["café.glb"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Give either curves"),
        ('wanders = 1\ncurves = "a.csv"', "Give either curves"),
        ("wanders = ", "not valid TOML"),
        ("fps = 30\nwanders =\xa01", "unseen no-break space"),
        ("```toml\nwanders = 1\n```", "Remove the lines of backticks"),
        ('wanders = "1"', "Leave out the quotes"),
        ("[jobs]\nwanders = 1", "double brackets"),
        ("[[job]]\nwanders = 1", "Did you mean jobs?"),
        ("[[jobs]]\nwanders = 1\n[[jobs]]\nstyle = 1", "number 2: There is no key 'style'. Did"),
        ('[[jobs]]\nwanders = 1\nfolder = "x"', "one folder"),
        ('wanders = 1\nrigs = [{ modle = "a" }]', "rigs: There is no key 'modle'"),
        ('wanders = 1\nrigs = [{ map = "a.csv" }]', "needs the model"),
        ('wanders = 1\nformats = "dae"', "no format 'dae'"),
        ("wanders = 1\nstyles = []", "styles: The list is empty"),
        ("wanders = true", "wanders: It must be a whole number"),
        ("wanders = 1\nfps = nan", "fps: It must be a number"),
        ("wanders = 1\nsize = 720", "a width and a height"),
        ("wanders = 1\nscale = 2", "scale is for curves"),
        ("wanders = 1_000_001", "from 1 to 1,000,000"),
        ('curves = "*.tum"', "No file matches '*.tum'"),
        ('curves = "curves\\new.csv"', "Write / between folders"),
        ('curves = ["a.csv", "b/A.csv"]', "Two outputs would be called A.glb"),
        ('wanders = 1\nrigs = ["cat", { height = 1 }]', "Two outputs"),
        ('wanders = 2\nname = "same"', "wander 0, and wander 1"),
        ('wanders = 1\nname = "{curv}"', "Did you mean curve?"),
        ('wanders = 1\nname = "{style}"', "no styles are listed"),
        ('wanders = 1\nname = "../{curve}"', "not a name inside"),
        ('wanders = 1\nname = "/{curve}"', "not a name inside"),
    ],
)
def test_a_bad_file_is_refused_with_its_place_and_cause(listed, text, message):
    with pytest.raises(PurrformError, match=r"jobs\.toml.*" + re.escape(message)):
        listed(text, "a.csv", "b/A.csv")


def test_the_limit_counts_the_outputs_of_every_table(listed, monkeypatch):
    monkeypatch.setattr("purrform.batch.jobs_file.MAX_JOBS", 6)
    text = "formats = ['glb', 'npz']\n[[jobs]]\nwanders = 2\n[[jobs]]\nseed = 9\nwanders = "
    assert len(listed(text + "1")) == 6
    with pytest.raises(PurrformError, match="limit of 6 outputs"):
        listed(text + "2")
