"""Unpack the files that were dropped as a model, and put a model's own files beside it."""

import json
import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from purrform.errors import PurrformError
from purrform.formats.folder import MAX_BYTES, PICTURE_SUFFIXES
from purrform.formats.models import MODEL_KINDS, MODEL_SUFFIXES
from purrform.studio.files.places import download_name

_NAMED_BY_MODELS = (*PICTURE_SUFFIXES, ".ktx2", ".bin", ".mtl")
_USEFUL = (*MODEL_SUFFIXES, *_NAMED_BY_MODELS, ".json")
_FOREIGN = (".blend", ".dae", ".usdz", ".max", ".ma", ".mb", ".3ds", ".c4d", ".bbmodel")
_MOST_FILES = 2000  # in a zip
_LARGEST_MAP = 1_000_000  # bytes


def unpack(folder: Path) -> tuple[dict[str, Path], Path | None]:
    """Unzip in place. Gives the models, by names fit to choose from, and a map if there is one."""
    names = [path.name for path in _files(folder)]
    if _files(folder, MODEL_SUFFIXES):
        for path in _files(folder, (".zip",)):
            with suppress(PurrformError):  # it may hold textures, or nothing of use
                _unzip(path, folder, _NAMED_BY_MODELS)
    # Download sites put the artist's own zip inside theirs.
    for wanted in ((*_USEFUL, ".zip"), _USEFUL):
        if not _files(folder, MODEL_SUFFIXES):
            for path in _files(folder, (".zip",)):
                names += _unzip(path, folder, wanted)
    found = _files(folder, MODEL_SUFFIXES)
    maps = [path for path in _files(folder) if _is_map(path)]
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
    """Link the uploaded files that a model may name into its folder, where the readers look.

    Downloads often keep their textures beside the model's folder, and not in it.
    """
    for path in _files(folder, _NAMED_BY_MODELS):
        if not path.is_relative_to(model.parent):
            link = model.parent / "uploaded" / path.relative_to(folder)
            with suppress(FileExistsError):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.hardlink_to(path)
    if model.suffix.lower() == ".gltf" and model.stat().st_size <= MAX_BYTES:
        _place_by_uri(model, folder)


def _place_by_uri(model: Path, folder: Path) -> None:
    """Put the files that a .gltf names where it expects them. Chosen files lose their folders."""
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


def lone_file(folder: Path, suffix: str) -> Path | None:
    """A file of one kind, if it is all that was dropped."""
    files = _files(folder)
    return files[0] if len(files) == 1 and files[0].suffix.lower() == suffix else None


def _files(folder: Path, suffixes: tuple[str, ...] = ()) -> list[Path]:
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return [path for path in files if not suffixes or path.suffix.lower() in suffixes]


def _unzip(path: Path, upload: Path, wanted: tuple[str, ...]) -> list[str]:
    """Put a folder of a zip's wanted files in its place. Gives the names of all that it held."""
    # All of an upload's zips share one limit.
    held = sum(each.stat().st_size for each in _files(upload) if each != path)
    try:
        with zipfile.ZipFile(path) as archive:
            listed = {_tidy(info.filename): info for info in archive.infolist()}
            useful = {name: info for name, info in listed.items() if name.suffix.lower() in wanted}
            size = sum(info.file_size for info in useful.values())
            if held + size > MAX_BYTES or len(useful) > _MOST_FILES:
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
    path.unlink()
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
            f"{foreign[0]} is in a format that Purrform does not read. Download the model as glTF "
            "or FBX, or export it as one of those from the program that made it."
        )
    where = names[0] if len(names) == 1 or names[0].lower().endswith(".zip") else "those files"
    return PurrformError(f"There is no model in {where}. Choose a {MODEL_KINDS} file.")
