"""Build products, kept in the user's cache folder under a hash of all that went into them."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from platformdirs import user_cache_path


def cached(kind: str, inputs: Iterable[str], build: Callable[[Path], None]) -> Path:
    """The folder that `build` filled for these `inputs`. Of several processes that ask at once, one builds."""
    digest = hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:24]
    folder = user_cache_path("farfifo") / kind / digest
    folder.parent.mkdir(parents=True, exist_ok=True)
    complete = folder / ".complete"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            complete.touch()
    return folder
