"""The race's page, made from step files that were sent, or from the sample day."""

from pathlib import Path
from tempfile import TemporaryDirectory

from purrform.cycles.race.racing import race
from purrform.studio.files.places import legible
from purrform.studio.messages.sprites import RaceOutcome

# The page's script is inline, which the studio's own policy forbids. In exchange for running it,
# the page is cut off from the studio and from the network.
POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
)


def run_race(folder: Path | None) -> tuple[RaceOutcome, bytes]:
    """Each file or folder within `folder` is one competitor."""
    with TemporaryDirectory(prefix="purrform-") as root:
        page = Path(root, "race.html")
        result = race(sorted(folder.iterdir()) if folder else "sample:day", page)
        place = str(folder / "_")[:-1] if folder else ""
        outcome = RaceOutcome(
            standings=[(legible(each.name), each.steps) for each in result.standings],
            synthetic=result.synthetic,
            notes=[legible(note.replace(place, "")) for note in result.notes],
        )
        return outcome, page.read_bytes()
