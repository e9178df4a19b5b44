"""Run every check: `uv run python tools/check.py`. Further arguments go to pytest."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from bundle import ROOT, WEB, build, find_npm

TESTS = ROOT / "tests"


def install_readers(npm: list[str]) -> None:
    """Install the outside readers, at the versions that tests/package.json pins."""
    wanted = json.loads((TESTS / "package.json").read_text())["devDependencies"]
    found = {name: TESTS / "node_modules" / name / "package.json" for name in wanted}
    if not all(
        path.exists() and json.loads(path.read_text())["version"] == wanted[name]
        for name, path in found.items()
    ):
        options = ["--include=dev", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run([*npm, "install", *options], cwd=TESTS, check=True)


def main() -> int:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start Python hundreds of times
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the test processes already fill the cores
    # The kernels compile once, beside the linters, rather than in every test process at once.
    warming = subprocess.Popen([sys.executable, TESTS / "support" / "warming.py"])
    npm = find_npm()
    install_readers(npm)
    build(npm)
    # A spare process fills the waits of the others. Pages are drawn in software, on every core,
    # so browser tests run alone.
    processes = min((os.cpu_count() or 1) + 1, 4)
    everything = [
        ["-m", "not browser", "-n", str(processes), "--dist", "worksteal"],
        ["-m", "browser"],
    ]
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        ["npm", "run", "lint"],
        ["npm", "run", "types"],
        *(["pytest", "-ra", *part] for part in ([sys.argv[1:]] if sys.argv[1:] else everything)),
    ]
    failed = []
    for command in checks:
        print(f"\n$ {shlex.join(command)}", flush=True)
        if command[0] == "pytest":
            warming.wait()
        program, folder = (npm, WEB) if command[0] == "npm" else (command[:1], ROOT)
        if subprocess.run([*program, *command[1:]], cwd=folder, check=False).returncode:
            failed.append(shlex.join(command))
    if failed:
        print(f"\nFailed: {', '.join(failed)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
