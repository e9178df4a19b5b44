"""The route /api/ground, which uploads a ground. One that is refused leaves the take as it was."""

import asyncio
import math
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from purrform.errors import PurrformError, require_known
from purrform.formats.folder import MAX_BYTES
from purrform.stage.ground import Ground, load_ground
from purrform.stage.stage import Stage
from purrform.studio.animals.uploads import gather_beside, lone_file, unpack
from purrform.studio.http import api_routes, as_json, received
from purrform.studio.messages.files import GroundChoice
from purrform.studio.planned_take import Edited, PlannedTake
from purrform.studio.session import Session
from purrform.take.ground_notes import is_oversized

_UNITS = {"centimetres": 0.01, "millimetres": 0.001}
_USUAL = 15.0  # metres along a ground's longest side


def ground_routes(session: Session) -> list[Route]:
    async def upload(request: Request) -> Response:
        chosen = request.query_params.get("model")
        async with received(request, MAX_BYTES) as folder:
            files = await asyncio.to_thread(_grounds_in, folder)
            if not chosen and len(files) > 1:
                return as_json(GroundChoice(models=list(files)))
            chosen = chosen or next(iter(files))
            require_known("model", chosen, files)
            await asyncio.to_thread(gather_beside, files[chosen], folder)
            ground = await asyncio.to_thread(load_ground, files[chosen])
        change = await session.change(partial(_in_place_of_room, ground), "Change ground")
        return as_json(GroundChoice(note=change.note))

    return api_routes(session, "/api/ground", ("POST", "", upload))


def _grounds_in(folder: Path) -> dict[str, Path]:
    if heightmap := lone_file(folder, ".png"):
        return {heightmap.name: heightmap}
    models, _ = unpack(folder)
    if not models:
        raise PurrformError("That is an animal's map. Choose a model or a heightmap PNG.")
    return models


def _in_place_of_room(ground: Ground, planned: PlannedTake) -> Edited:
    """The blocks and the post go, and so do the looks at blocks. A huge ground is shrunk."""
    take, looks = planned.take, dict(zip(planned.ids.looks, planned.take.looks, strict=True))
    lost = [id_ for id_, look in looks.items() if isinstance(look.target, int)]
    kept = tuple(look for id_, look in looks.items() if id_ not in lost)
    note = None
    if is_oversized(ground, take.rig.hip_height):
        longest = np.ptp(ground.bounds, axis=0).max()
        unit = min(_UNITS, key=lambda name: abs(math.log(longest * _UNITS[name] / _USUAL)))
        ground = ground.resized(_UNITS[unit])
        note = f"{ground.name} would be {longest:,.0f} m across, so it was read in {unit}."
    return Edited(replace(take, stage=Stage(ground=ground), looks=kept), lost, note)
