"""Has the gate judge each pip or uv that pipx starts. pipx never sees the changed words, so it cannot store them."""

from __future__ import annotations

import json
import os
import subprocess
from typing import Any

import pkgwicket_adapter as gate
from pkgwicket_adapter import around

SHELL = ["/bin/sh", "-c"]  # with a script that sets the umask and a name for itself, it goes before some commands
SHELL_WORDS = 4
PRIVATE_ARGS = "PIPX_PRIVATE_PIP_ARGS"  # has pip's arguments, in JSON, if one of them has a password


def is_installer(words: list[str]) -> bool:
    return os.path.basename(words[0]) == "uv" or ["-m", "pip"] in (words[1:3], words[2:4])


def gated(args: Any, env: dict[str, str], directory: Any) -> tuple[Any, dict[str, str]]:
    words = [os.fsdecode(each) for each in args]
    shell = words[:SHELL_WORDS] if words[:2] == SHELL and len(words) > SHELL_WORDS else []
    words = words[len(shell) :]

    if PRIVATE_ARGS in env:
        pip = [words[0], "-m", "pip"]
        changed, env = gate.installer([*pip, *json.loads(env[PRIVATE_ARGS])], env, directory)
        if changed[: len(pip)] != pip:
            return changed, env
        return args, {**env, PRIVATE_ARGS: json.dumps(changed[len(pip) :])}

    if not is_installer(words):
        return args, env
    is_idle = words[1:5] == ["pip", "install", "--dry-run", "--show-settings"]
    changed, env = gate.installer(words, env, directory, is_idle)
    return shell + changed, env


def adapt() -> None:
    @around(subprocess.Popen, "__init__")
    def start(original: Any, process: Any, args: Any, *more: Any, **options: Any) -> None:
        asked = args
        if isinstance(args, (list, tuple)):
            args, options["env"] = gated(args, options.get("env") or dict(os.environ), options.get("cwd"))
        original(process, args, *more, **options)
        process.args = asked

    # `pipx run` ends as its program, or as a uv that installs and runs that. Any other program is none of the run's.
    @around(os, "execvpe")
    def become(original: Any, file: str, args: list[str], env: dict[str, str]) -> None:
        if os.path.basename(file) == "uv":
            args, env = gate.installer([file, *args[1:]], env, None)
            file = args[0]
        original(file, args, env)
