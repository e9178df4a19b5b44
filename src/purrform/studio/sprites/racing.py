"""The race's page, made from step files that were sent, or from the sample day."""

from pathlib import Path
from tempfile import TemporaryDirectory

from purrform.cycles.race.racing import race
from purrform.errors import PurrformError
from purrform.studio.files.places import legible
from purrform.studio.messages.base import remedies_for
from purrform.studio.messages.sprites import RaceNote, RaceOrder, RaceOutcome

# The page's script is inline, which the studio's own policy forbids. In exchange for running it,
# the page is cut off from the studio and from the network.
POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
)


def run_race(folder: Path | None, order: RaceOrder) -> tuple[RaceOutcome, bytes | None]:
    """`folder` has a numbered folder for each competitor, which holds their file or folder."""
    sources = [_only(each) for each in sorted(folder.iterdir())] if folder else []

    def noted(text: str) -> RaceNote:
        index = next((n for n, path in enumerate(sources) if str(path) in text), None)
        for path in sources:
            text = text.replace(str(path), path.name)
        return RaceNote(text=text, competitor=index, remedies=remedies_for([text]))

    with TemporaryDirectory(prefix="purrform-") as root:
        page = Path(root, "race.html")
        try:
            result = race(
                sources or "sample:day",
                page,
                names=[path.name if path.is_dir() else path.stem for path in sources],
                day=order.day,
                date_order=order.date_order,
                timezone=order.timezones,
            )
        except PurrformError as error:
            return RaceOutcome(trouble=noted(str(error))), None
        outcome = RaceOutcome(
            standings=[(legible(each.name), each.steps) for each in result.standings],
            days=[each.day.isoformat() if each.day else None for each in result.standings],
            synthetic=result.synthetic,
            notes=list(map(noted, result.notes)),
        )
        return outcome, page.read_bytes()


def _only(entry: Path) -> Path:
    return next(entry.iterdir()) if entry.is_dir() else entry
