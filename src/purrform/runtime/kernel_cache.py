"""One kernel's machine code on disk, in place of Numba's own cache.

Numba's raises on a cut file or a full disk, and hands corrupt code to the processor. Where its
folder cannot be written it moves beside the source, and there it misses a changed callee.
"""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from purrform.runtime import checksummed


class KernelCache(NullCache):
    """One file for each signature, named by all that its code depends on, so there is no index."""

    def __init__(self, function: Callable[..., Any], name: str, folder: Path) -> None:
        self._folder, self._name = folder, name
        self._source = Path(inspect.getfile(function)).read_bytes()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        content = checksummed.read(self._file(sig, target_context.codegen()))
        return content and CompileResult._rebuild(target_context, *pickle.loads(content))

    def save_overload(self, sig: Any, cres: Any) -> None:
        checksummed.write(self._file(sig, cres.codegen), dumps(cres._reduce()))

    def _file(self, signature: Any, codegen: Any) -> Path:
        processor = codegen.magic_tuple()
        key = hashlib.sha256(self._source + f"{signature} {processor}".encode()).hexdigest()
        return self._folder / f"{self._name}-{key[:16]}.nbc"
