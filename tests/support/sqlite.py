"""A SQLite file, which does not exist until something is written to it."""

import subprocess
from pathlib import Path

from support.database import Database


class SqliteDatabase(Database):
    kind = "sqlite"

    def __init__(self, path: Path) -> None:
        self.path = path
        self.url = f"jdbc:sqlite:{path}"
        self.credentials = {}

    def sql(self, text: str) -> list[str]:
        options = ["-init", "/dev/null", "-bail", "-nullvalue", "NULL", "-cmd", ".timeout 60000"]
        done = subprocess.run(["sqlite3", *options, self.path], input=text, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.splitlines()
