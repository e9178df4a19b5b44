"""The routes under /api/animal. A change that is refused leaves the take as it was."""

import asyncio
from collections.abc import Callable
from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from purrform.errors import PurrformError, require_known
from purrform.gltf.reading import MAX_BYTES
from purrform.rig.model import Rig
from purrform.studio.answering import api_routes, as_download, as_json, read_order
from purrform.studio.casting import correcting
from purrform.studio.casting.describing import name_of
from purrform.studio.casting.swapping import swapped
from purrform.studio.casting.unpacking import gather_beside, lone_species, unpack
from purrform.studio.files.places import download_name, legible
from purrform.studio.identities import Edited
from purrform.studio.messages.casting import AnimalOrder, PinPart, Recast
from purrform.studio.receiving import received
from purrform.studio.session import Session
from purrform.studio.staging import Staged

_LABELS = {
    "cat": "Change animal",
    "height": "Change height",
    "preset": "Change how it moves",
    "pin": "Correct a part",
    "turn": "Turn the animal round",
    "forget": "Find its parts again",
}


class CastingRoutes:
    def __init__(self, session: Session) -> None:
        self._session = session

    def routes(self) -> list[Route]:
        return api_routes(
            self._session,
            "/api/animal",
            ("POST", "", self._alter),
            ("POST", "/files", self._bring),
            ("GET", "/map", self._map),
        )

    async def _alter(self, request: Request) -> Response:
        order = await read_order(request, AnimalOrder)
        change = order.change

        def make(rig: Rig) -> Rig:
            if isinstance(change, PinPart) and change.animal != self._session.animal.key:
                raise PurrformError("The animal changed just then. Point out the part again.")
            return correcting.altered(order, rig)

        return await self._recast(make, _LABELS[change.op], resize=order.resize)

    async def _bring(self, request: Request) -> Response:
        chosen, resize = request.query_params.get("model"), "resize" in request.query_params
        async with received(request, MAX_BYTES) as folder:
            if species := lone_species(folder):
                make = partial(correcting.with_species_file, species)
                return await self._recast(make, _LABELS["preset"], resize=resize)
            models, map_file = await asyncio.to_thread(unpack, folder)
            if map_file and not models:
                make = partial(correcting.with_map_file, map_file)
                return await self._recast(make, "Use a map", resize=resize)
            if not chosen and len(models) > 1:
                return as_json(Recast(models=list(models)))
            chosen = chosen or next(iter(models))
            require_known("model", chosen, models)
            await asyncio.to_thread(gather_beside, models[chosen], folder)
            rig = await asyncio.to_thread(correcting.read_model, models[chosen], map_file)
            return await self._recast(lambda _: rig, _LABELS["cat"], resize=resize)

    async def _map(self, _: Request) -> Response:
        rig = self._session.now.take.rig
        text = await asyncio.to_thread(correcting.map_text_of, rig)
        return as_download(download_name(name_of(rig), ".map.json"), text.encode())

    async def _recast(self, make: Callable[[Rig], Rig], label: str, *, resize: bool) -> Response:
        notes: list[str] = []

        def change(base: Staged) -> Edited:
            take, notes[:] = swapped(base.take, make(base.take.rig), resize=resize)
            return Edited(take)

        await self._session.change(change, label)
        return as_json(Recast(key=self._session.animal.key, notes=list(map(legible, notes))))
