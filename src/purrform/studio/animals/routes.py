"""The routes under /api/animal, which upload or change the animal, and the unpacking of uploads.

A change that is refused leaves the take as it was.
"""

import asyncio
import json
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from purrform.errors import PurrformError, require_known
from purrform.export.rigged_model import write_rig
from purrform.formats.folder import MAX_BYTES
from purrform.rig.model import Rig
from purrform.species.catalogue import SUFFIX as SPECIES_SUFFIX
from purrform.studio.animals import corrections
from purrform.studio.animals.progress import reported
from purrform.studio.animals.state import name_of
from purrform.studio.animals.swap import swapped
from purrform.studio.files.places import download_name, legible
from purrform.studio.http import api_routes, as_download, as_json, read_order, received
from purrform.studio.messages.animals import AnimalOrder, MoveJoints, PinPart, Recast, ResetJoints
from purrform.studio.planned_take import Edited, PlannedTake
from purrform.studio.session import Session

_MODELS = (".glb", ".gltf")
_USEFUL = (*_MODELS, ".bin", ".json", ".png", ".jpg", ".jpeg", ".webp", ".ktx2")
_FOREIGN = (".fbx", ".blend", ".obj", ".dae", ".usdz", ".max", ".ma", ".mb", ".stl")
_MOST_FILES = 2000  # in a zip
_LARGEST_MAP = 1_000_000  # bytes

_LABELS = {
    "cat": "Change animal",
    "height": "Change height",
    "preset": "Change how it moves",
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
            if species := _lone_species(folder):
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
            with reported(self._session.broadcast, _FITTING) as progress:
                read = partial(corrections.read_animal, models[chosen], map_file, progress)
                rig = await asyncio.to_thread(read)
            return await self._swap(lambda _: rig, _LABELS["cat"], resize=resize)

    async def _map(self, _: Request) -> Response:
        rig = self._session.now.take.rig
        text = await asyncio.to_thread(corrections.map_text_of, rig)
        return as_download(download_name(name_of(rig), ".map.json"), text.encode())

    async def _rigged(self, _: Request) -> Response:
        rig = self._session.now.take.rig
        with TemporaryDirectory(prefix="purrform-") as folder:
            await asyncio.to_thread(write_rig, rig, path := Path(folder, "rigged.glb"))
            model = await asyncio.to_thread(path.read_bytes)
        return as_download(download_name(f"{name_of(rig)} rigged", ".glb"), model)

    async def _swap(self, make: Callable[[Rig], Rig], label: str, *, resize: bool) -> Response:
        notes: list[str] = []

        def change(base: PlannedTake) -> Edited:
            take, notes[:] = swapped(base.take, make(base.take.rig), resize=resize)
            return Edited(take)

        await self._session.change(change, label)
        return as_json(Recast(key=self._session.animal.key, notes=list(map(legible, notes))))


def unpack(folder: Path) -> tuple[dict[str, Path], Path | None]:
    """Unzip in place. Gives the models, by names fit to choose from, and a map if there is one."""
    names = [path.name for path in _files(folder)]
    if not any(path.suffix.lower() in _MODELS for path in _files(folder)):
        for path in _files(folder):
            if path.suffix.lower() == ".zip":
                names += _unzip(path)
    files = _files(folder)
    found = [path for path in files if path.suffix.lower() in _MODELS]
    maps = [path for path in files if _is_map(path)]
    if len(maps) > 1:
        raise PurrformError(f"{maps[0].name} and {maps[1].name} are both maps. Drop only one.")
    if not found and not maps:
        raise _no_model(names)
    distinct = len({path.name for path in found}) == len(found)
    models = {
        path.name if distinct else path.relative_to(folder).as_posix(): path for path in found
    }
    return models, next(iter(maps), None)


def gather_beside(model: Path, folder: Path) -> None:
    """Put the files that a .gltf names where it expects them. Chosen files lose their folders."""
    if model.suffix.lower() != ".gltf" or model.stat().st_size > MAX_BYTES:
        return
    loose = {path.name.casefold(): path for path in _files(folder)}
    home, missing = model.parent.resolve(), []
    try:
        spec = json.loads(model.read_bytes())
        for kind in ("buffers", "images"):
            for uri in (each["uri"] for each in spec.get(kind, []) if "uri" in each):
                path = model.parent / unquote(uri).replace("\\", "/")
                if ":" in uri or not path.resolve().is_relative_to(home) or path.exists():
                    continue
                if source := loose.get(download_name(path.name, "").casefold()):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.hardlink_to(source)
                elif kind == "buffers":
                    missing.append(path.name)
    except (ValueError, TypeError, AttributeError, RecursionError):
        return  # reading the model says what is wrong with it
    if missing:
        raise PurrformError(
            f"{model.name} needs {missing[0]}, which did not come with it. Drop their whole "
            "folder, or choose all of its files at once."
        )


def _lone_species(folder: Path) -> Path | None:
    """A species file, if it is all that was dropped."""
    files = _files(folder)
    return files[0] if len(files) == 1 and files[0].suffix.lower() == SPECIES_SUFFIX else None


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def _unzip(path: Path) -> list[str]:
    """Write what a model could need into a folder beside the zip. Gives the names of all in it."""
    try:
        with zipfile.ZipFile(path) as archive:
            listed = {_tidy(info.filename): info for info in archive.infolist()}
            useful = {name: info for name, info in listed.items() if name.suffix.lower() in _USEFUL}
            size = sum(info.file_size for info in useful.values())
            if size > MAX_BYTES or len(useful) > _MOST_FILES:
                raise PurrformError(
                    f"{path.name} unpacks to over {MAX_BYTES // 10**6} MB or {_MOST_FILES:,} "
                    "files. Unzip it, and drop the one model."
                )
            for name, info in useful.items():
                # Other methods unpack without bound, whatever size is asked of them.
                if info.flag_bits & 1 or info.compress_type > zipfile.ZIP_DEFLATED:
                    raise PurrformError(
                        f"{path.name} has a password, or is packed in an unusual way. "
                        "Unzip it, and drop the folder."
                    )
                target = path.with_suffix("") / name
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(info) as source, target.open("wb") as file:
                    shutil.copyfileobj(source, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise PurrformError(f"{path.name} is cut short or damaged. Download it again.") from error
    return [name.name for name in listed]


def _tidy(name: str) -> Path:
    """A zip entry's name as a path that stays in its folder. Folders and hidden files get none."""
    parts = re.split(r"[/\\]", name)
    if not parts[-1] or parts[-1].startswith("."):
        return Path()
    return Path(*(download_name(part, "") for part in parts[-8:] if part.strip(".")))


def _is_map(path: Path) -> bool:
    if path.suffix.lower() != ".json" or path.stat().st_size > _LARGEST_MAP:
        return False
    return b'"legs"' in path.read_bytes().replace(b"\0", b"")  # in UTF-16 too


def _no_model(names: list[str]) -> PurrformError:
    if foreign := [name for name in names if name.lower().endswith(_FOREIGN)]:
        return PurrformError(
            f"{foreign[0]} is not glTF. Download the model as glTF, or open it in Blender and "
            "export it as glTF 2.0 (.glb)."
        )
    where = names[0] if len(names) == 1 or names[0].lower().endswith(".zip") else "those files"
    return PurrformError(f"There is no model in {where}. Choose a .glb, or a .gltf and its files.")
