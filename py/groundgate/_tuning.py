import json
import os
from collections.abc import Iterable
from typing import Any, cast

from . import _native

Path = str | os.PathLike[str]


def _report(command: str, policies: list[Path], files: Path | Iterable[Path], **options: object) -> dict[str, Any]:
    paths = [*policies, *([files] if isinstance(files, str | os.PathLike) else files)]
    given = {name.replace("_", "-"): value for name, value in options.items() if value is not None}
    flags = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items() if value is not False
    ]
    words = ["groundgate", command, *flags, "--", *(os.fspath(path) for path in paths)]
    return cast(dict[str, Any], json.loads(_native.report(words)))


def diff(old: Path, new: Path, files: Path | Iterable[Path], *, tools: Path | None = None) -> dict[str, Any]:
    """Which conversations two policies treat differently, as `groundgate diff --json` prints it."""
    return _report("diff", [old, new], files, tools=tools)


def tune(policy: Path, files: Path | Iterable[Path], out: Path, **options: Path | float | None) -> dict[str, Any]:
    """Writes an improved policy to `out`, and returns what `groundgate tune --json` prints.

    `options` are those of the command, such as `budget=10`, `max_read=5` or `all_tasks=True`.
    """
    return _report("tune", [policy], files, out=out, **options)
