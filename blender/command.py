"""Run the `purrform` command without waiting for it, and read what it says."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import bpy

from .steps import Progress, Refusal, Steps

INSTALLATION = Path(__file__).with_name("installation.json")  # written by `purrform blender`
_PROGRESS = re.compile(r"^Progress: (.*) (\d+)/(\d+)$", re.MULTILINE)
# Advice that names a flag is always a sentence of its own, and is of no use in a panel.
_ADVICE = re.compile(r"(?<=\.) [A-Z][^.'\"]*? --[a-z](?:[^.]|\.(?=\S))*\.?")
_OUR_FILES = re.compile(r"\b(?:animal|mesh)[/\\]|\.(?:glb|csv)\b")  # they are named after objects
_HOW_TO_INSTALL = (
    "Install Purrform by running `uv tool install .` in its folder. Then run `purrform blender -o "
    "purrform.zip` and install that zip, or choose the command in this add-on's preferences."
)


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def installed() -> dict[str, Any]:
    """What the installation that wrote this add-on said of itself."""
    found: dict[str, Any] = json.loads(INSTALLATION.read_bytes()) if INSTALLATION.exists() else {}
    return found


class Command:
    """A running command. It writes to a file, which unlike a pipe never fills or blocks."""

    def __init__(self, words: list[str], folder: Path) -> None:
        settings = {"PURRFORM_PROGRESS": "lines", "PYTHONIOENCODING": "utf-8"}
        if chosen := preferences().command:
            program = [bpy.path.abspath(chosen)]
        else:
            own = installed()
            program = own.get("command", ["purrform"])
            settings |= own.get("environment", {})
        # Blender's own settings for Python would mislead another Python.
        inherited = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW
        self._log = folder / "log.txt"
        with self._log.open("wb") as log:
            try:
                self.process = subprocess.Popen(
                    [*program, *words],
                    cwd=folder,
                    env=inherited | settings,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    creationflags=flags,
                )
            except OSError as error:
                raise Refusal(
                    f"The purrform command cannot be run from {program[0]} ({error.strerror}). "
                    + _HOW_TO_INSTALL
                ) from error

    def said(self) -> str:
        return self._log.read_text("utf-8", "replace")

    def progress(self, title: str) -> Progress:
        said = self.said().rstrip()
        if said.rpartition("\n")[2].startswith("Compiling"):
            return Progress("Compiling, just this once", is_waiting=True)
        title, done, total = (_PROGRESS.findall(said) or [(title, 0, 1)])[-1]
        return Progress(title, int(done) / max(int(total), 1), is_waiting=True)

    def failure(self) -> Refusal:
        said = self.said().strip()
        if found := re.search(r"^Error: (.*)", said, re.MULTILINE | re.DOTALL):
            return Refusal(_for_panel(found[1]))
        last = said.rpartition("\n")[2]
        if "No module named purrform" in last:
            return Refusal(f"The purrform command is no longer installed. {_HOW_TO_INSTALL}")
        print(said)
        return Refusal(f"The purrform command stopped with code {self.process.returncode}. {last}")

    def stop(self, patience: float) -> None:
        """Ask it to stop, and after some seconds insist."""
        self.process.terminate()
        try:
            self.process.wait(patience)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


def run(words: list[str], folder: Path, title: str) -> Steps[str]:
    """Run a command in a folder, and give all that it said. Closing the steps stops it."""
    command = Command(words, folder)
    try:
        while command.process.poll() is None:
            yield command.progress(title)
    finally:
        command.stop(patience=0.2)
    if command.process.returncode:
        raise command.failure()
    return command.said()


def notes_in(said: str) -> list[str]:
    return [_for_panel(note) for note in re.findall(r"^Note: (.*)", said, re.MULTILINE)]


def _for_panel(message: str) -> str:
    return _OUR_FILES.sub("", _ADVICE.sub("", message))


def ask_installation(folder: Path) -> Steps[dict[str, Any]]:
    """What the installation has now. Its species and styles are kept for the panel's menus."""
    said = yield from run(["blender", "--json"], folder, "Finding Purrform")
    if not (found := re.search(r"^\{.*\}$", said, re.MULTILINE)):
        raise Refusal(f"The chosen command is not Purrform. {_HOW_TO_INSTALL}")
    preferences().answer = found[0]
    return known()


def known() -> dict[str, Any]:
    """The installation's last answer, or else what it said when it wrote this add-on."""
    answer = preferences().answer
    found: dict[str, Any] = json.loads(answer) if answer else installed()
    return found
