"""Cache files that start with a checksum. A damaged one reads as missing."""

import hashlib
from contextlib import suppress
from pathlib import Path

_DIGEST_BYTES = hashlib.sha256().digest_size


def read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
    return content if digest == _digest(path, content) else None


def write(path: Path, content: bytes) -> bool:
    """Whether it could be written. Half a file fails its checksum, so no rename is needed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # so that two processes never write into one file
        path.write_bytes(_digest(path, content) + content)
    except OSError:
        with suppress(OSError):
            path.unlink()
        return False
    return True


def _digest(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
