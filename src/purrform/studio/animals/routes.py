"""The routes under /api/animal, which upload or change the animal.

A change that is refused leaves the take as it was.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from purrform.body.loader import NO_CLIPS, OWN_CLIPS, keeping_clips, using_clips
from purrform.errors import PurrformError, require_known
from purrform.export.model_formats import MODEL_FORMATS
from purrform.export.rigged_model import write_rig
from purrform.formats.folder import MAX_BYTES
from purrform.rig.model import Rig
from purrform.species.catalogue import SUFFIX as SPECIES_SUFFIX
from purrform.studio.animals import corrections
from purrform.studio.animals.progress import reported
from purrform.studio.animals.state import name_of
from purrform.studio.animals.swap import swapped
from purrform.studio.animals.uploads import gather_beside, lone_file, unpack
from purrform.studio.files.places import download_name, legible
from purrform.studio.http import api_routes, as_download, as_json, read_order, received
from purrform.studio.messages.animals import AnimalOrder, MoveJoints, PinPart, Recast, ResetJoints
from purrform.studio.planned_take import Edited, PlannedTake
from purrform.studio.session import Session

_LABELS = {
    "cat": "Change animal",
    "height": "Change height",
    "preset": "Change how it moves",
    "clips": "Change its clips",
    "pin": "Correct a part",
    "turn": "Turn the animal round",
    "forget": "Find its parts again",
    "joints": "Move joints",
    "reset": "Reset joints",
}
_FITTING, _BINDING = "Giving it a skeleton", "Binding the skin to the joints"


class AnimalRoutes:
    def __init__(self, session: Session) -> None:
        self._session = session

    def routes(self) -> list[Route]:
        return api_routes(
            self._session,
            "/api/animal",
            ("POST", "", self._alter),
            ("POST", "/files", self._upload),
            ("POST", "/clips", self._use_clips),
            ("GET", "/map", self._map),
            ("GET", "/rigged", self._rigged),
        )

    async def _alter(self, request: Request) -> Response:
        order = await read_order(request, AnimalOrder)
        change = order.change

        def make(rig: Rig) -> Rig:
            if isinstance(change, PinPart) and change.animal != self._session.animal.key:
                raise PurrformError("The animal changed just then. Point out the part again.")
            return corrections.altered(order, rig, progress)

        # A hip that is moved changes the hip height, but the animal is no larger for that.
        moves_joints = isinstance(change, MoveJoints | ResetJoints)
        with reported(self._session.broadcast, _BINDING if moves_joints else _FITTING) as progress:
            resize = order.resize and not moves_joints
            return await self._swap(make, _LABELS[change.op], resize=resize)

    async def _upload(self, request: Request) -> Response:
        chosen, resize = request.query_params.get("model"), "resize" in request.query_params
        async with received(request, MAX_BYTES) as folder:
            if species := lone_file(folder, SPECIES_SUFFIX):
                make = partial(corrections.with_species_file, species)
                return await self._swap(make, _LABELS["preset"], resize=resize)
            models, map_file = await asyncio.to_thread(unpack, folder)
            if map_file and not models:
                make = partial(corrections.with_map_file, map_file)
                return await self._swap(make, "Use a map", resize=resize)
            if not chosen and len(models) > 1:
                return as_json(Recast(models=list(models)))
            chosen = chosen or next(iter(models))
            require_known("model", chosen, models)
            await asyncio.to_thread(gather_beside, models[chosen], folder)
            if "clips" in request.query_params:
                make = partial(corrections.with_clips_file, models[chosen])
                return await self._swap(make, _LABELS["clips"], resize=False)
            with reported(self._session.broadcast, _FITTING) as progress:
                read = partial(corrections.read_animal, models[chosen], map_file, progress)
                rig = await asyncio.to_thread(read)
            return await self._swap(partial(keeping_clips, rig), _LABELS["cat"], resize=resize)

    async def _use_clips(self, request: Request) -> Response:
        """`use` is "own" or "none". Another file's are uploaded, with `clips` in the query."""
        choice = request.query_params.get("use", "")
        require_known("choice of clips", choice, (OWN_CLIPS, NO_CLIPS))
        make = partial(using_clips, clips_from=choice)
        return await self._swap(make, _LABELS["clips"], resize=False)

    async def _map(self, _: Request) -> Response:
        rig = self._session.now.take.rig
        text = await asyncio.to_thread(corrections.map_text_of, rig)
        return as_download(download_name(name_of(rig), ".map.json"), text.encode())

    async def _rigged(self, request: Request) -> Response:
        rig, kind = self._session.now.take.rig, request.query_params.get("format", "glb")
        require_known("format", kind, [suffix[1:] for suffix in MODEL_FORMATS])
        with TemporaryDirectory(prefix="purrform-") as folder:
            await asyncio.to_thread(write_rig, rig, path := Path(folder, f"rigged.{kind}"))
            model = await asyncio.to_thread(path.read_bytes)
        return as_download(download_name(f"{name_of(rig)} rigged", f".{kind}"), model)

    async def _swap(self, make: Callable[[Rig], Rig], label: str, *, resize: bool) -> Response:
        notes: list[str] = []

        def change(base: PlannedTake) -> Edited:
            take, notes[:] = swapped(base.take, make(base.take.rig), resize=resize)
            return Edited(take)

        await self._session.change(change, label)
        return as_json(Recast(key=self._session.animal.key, notes=list(map(legible, notes))))
