#!/usr/bin/python3
"""Usage: tidy.py BUILD_FOLDER FILE... Runs clang-tidy on the files that have not already passed as they are."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "datax/clang-tidy"
TIDY = ["clang-tidy-19", "--quiet", f"--config-file={ROOT}/.clang-tidy"]


def compiler_flags(build: Path) -> dict[Path, list[str]]:
    flags = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags[Path(entry["file"]).resolve()] = words[1:words.index("-o")]
    return flags


def check(file: Path, flags: list[str], setup: bytes) -> str:
    # This form of preprocessing keeps comments and macros, which checks look at.
    text = subprocess.run(["clang++-19", "-E", "-frewrite-includes", *flags, file], capture_output=True).stdout
    # Without the checkout's path, so that a fresh clone finds the results.
    key = b"\0".join([setup, shlex.join([str(file), *flags]).encode(), text]).replace(bytes(ROOT), b"")
    stamp = PASSED / hashlib.sha256(key).hexdigest()
    if stamp.exists():
        return "unchanged"
    done = subprocess.run([*TIDY, str(file), "--", *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        print(done.stdout, flush=True)
        return "failed"
    stamp.touch()
    return "passed"


def main() -> int:
    flags = compiler_flags(Path(sys.argv[1]))
    # For a file that this build leaves out, such as a fuzzer.
    default = flags[ROOT / "core/base/error.cc"]
    setup = subprocess.check_output(["clang++-19", "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    PASSED.mkdir(parents=True, exist_ok=True)
    files = [Path(name).resolve() for name in sys.argv[2:]]
    with ThreadPoolExecutor(int(os.environ.get("BUILD_JOBS") or len(os.sched_getaffinity(0)))) as pool:
        results = list(pool.map(lambda file: check(file, flags.get(file, default), setup), files))
    print("clang-tidy:", ", ".join(f"{results.count(name)} {name}" for name in ("passed", "unchanged", "failed")))
    return 1 if "failed" in results else 0


if __name__ == "__main__":
    sys.exit(main())
