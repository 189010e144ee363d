"""Each route's peer, as shell commands that run side by side."""

import shlex
from dataclasses import dataclass

import lineitem
from stores import Files, Mysql, Postgres
from support.datax import BUILD

DUCKDB = BUILD / "duckdb/bin/duckdb"

Store = Files | Postgres | Mysql


@dataclass
class Route:
    source: Store
    target: Store
    peer: str
    commands: list[str]

    @property
    def name(self) -> str:
        return f"{self.source.name} to {self.target.name}"


def duckdb(files: Files) -> Route:
    types = ", ".join(f"'{name}': '{kind}'" for name, kind in lineitem.COLUMNS.items())
    script = f"""set threads = 2; set preserve_insertion_order = false;
        copy (from read_csv('{files.whole}', header = false, auto_detect = false, columns = {{{types}}}))
        to '{files.out}/part.csv' (header false)"""
    return Route(files, files, "DuckDB, typed", [shlex.join([str(DUCKDB), "-c", script])])


def from_files(files: Files, target: Postgres | Mysql, peer: str) -> Route:
    return Route(files, target, peer, [f"{target.load('csv')} < {half}" for half in files.halves])


def pipe(source: Postgres | Mysql, target: Postgres | Mysql, peer: str, form: str = "text") -> Route:
    return Route(source, target, peer, [f"{source.export(half, form)} | {target.load(form)}" for half in (0, 1)])


def routes(files: Files, pg: Postgres, my: Mysql | None) -> list[Route]:
    found = [duckdb(files)] if DUCKDB.exists() else []
    found += [
        from_files(files, pg, "COPY pipe"),
        Route(pg, files, "COPY pipe", [f"{pg.export(half, 'csv')} > {files.out}/{half}" for half in (0, 1)]),
        pipe(pg, pg, "binary COPY pipe", "binary"),
    ]
    if my:
        found += [
            pipe(my, pg, "client to COPY pipe"),
            pipe(pg, my, "COPY to LOAD DATA pipe"),
            pipe(my, my, "client to LOAD DATA pipe"),
            from_files(files, my, "LOAD DATA pipe"),
        ]
    return found
