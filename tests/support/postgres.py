"""A throwaway PostgreSQL server, from Debian's package."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.database import Database, free_port
from support.datax import PASSWORD


class PostgresServer:
    user = "datax"
    password = PASSWORD

    def __init__(self, host: str = "127.0.0.1", settings: str = "-c fsync=off") -> None:
        self.host, self.port, self.settings = host, free_port(host), settings
        self.tools = max(Path("/usr/lib/postgresql").glob("*/bin"))
        # PostgreSQL refuses to run as root.
        self.owner = "postgres" if os.geteuid() == 0 else None
        self.home = Path(tempfile.mkdtemp(prefix="datax-postgres-"))
        self.numbers = itertools.count()

    def __enter__(self) -> "PostgresServer":
        (self.home / "password").write_text(self.password)
        if self.owner:
            shutil.chown(self.home, self.owner)
        self.tool("initdb", "--no-sync", "-U", self.user, "-E", "UTF8", "--locale=C.UTF-8", "--auth=scram-sha-256",
                  f"--pwfile={self.home}/password")
        with open(self.home / "data/pg_hba.conf", "a") as rules:
            rules.write("host all all all scram-sha-256\n")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.home)

    def tool(self, name: str, *arguments: str) -> None:
        subprocess.run([self.tools / name, "-D", self.home / "data", *arguments], check=True, user=self.owner, cwd="/",
                       stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-h {self.host} -p {self.port} -k {self.home} -c timezone=UTC {self.settings}"
        self.tool("pg_ctl", "-l", str(self.home / "log"), "-w", "-o", options, "start")

    def stop(self) -> None:
        """As in a crash."""
        self.tool("pg_ctl", "-m", "immediate", "-w", "stop")

    def create_database(self, options: str = "") -> "PostgresDatabase":
        name = f"test_{next(self.numbers)}"
        PostgresDatabase(self, "postgres").sql(f"create database {name} {options}")
        return PostgresDatabase(self, name)


class PostgresDatabase(Database):
    kind = "postgresql"

    def __init__(self, server: PostgresServer, name: str) -> None:
        self.server, self.name = server, name
        self.url = f"jdbc:postgresql://{server.host}:{server.port}/{name}"
        self.credentials = {"username": server.user, "password": server.password}
        self.env = os.environ | {"PGHOST": server.host, "PGPORT": str(server.port), "PGUSER": server.user,
                                 "PGPASSWORD": server.password, "PGDATABASE": name, "PGCLIENTENCODING": "UTF8"}
        self.psql = [str(server.tools / "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", "-P", "null=NULL"]

    def sql(self, text: str) -> list[str]:
        done = subprocess.run(self.psql, input=text, env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout.splitlines()
