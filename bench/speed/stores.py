"""The places that rows are copied between. Each holds the source rows and has a target that can be emptied."""

import shlex
import shutil
import subprocess
import zlib
from pathlib import Path

import lineitem
from support.datax import Json
from support.mysql import MysqlDatabase
from support.postgres import PostgresDatabase


class Files:
    name = "CSV"

    def __init__(self, folder: Path, source: "Postgres") -> None:
        self.whole, self.out = folder / "lineitem.csv", folder / "out"
        self.halves = [folder / f"half{half}.csv" for half in (0, 1)]
        for half, path in enumerate(self.halves):
            subprocess.run(f"{source.export(half, 'csv')} > {path}", shell=True, check=True, env=source.db.env)
        subprocess.run(f"cat {self.halves[0]} {self.halves[1]} > {self.whole}", shell=True, check=True)
        self.expected = self.digest([self.whole])

    def reader(self) -> Json:
        return {"name": "txtfilereader", "parameter": {"path": str(self.whole), "column": lineitem.reader_columns()}}

    def writer(self) -> Json:
        return {"name": "txtfilewriter", "parameter": {"path": str(self.out), "fileName": "part", "fileFormat": "csv",
                                                       "writeMode": "truncate", "dateFormat": "yyyy-MM-dd"}}

    def reset(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()

    @staticmethod
    def digest(paths: list[Path]) -> int:
        total = 0
        for path in paths:
            with open(path, "rb") as lines:
                total += sum(map(zlib.crc32, lines))
        return total

    def is_right(self) -> bool:
        return self.digest(list(self.out.iterdir())) == self.expected


class Tables:
    db: PostgresDatabase | MysqlDatabase
    expected: list[str]
    middle: int

    def reader(self) -> Json:
        return self.db.reader()

    def writer(self) -> Json:
        return self.db.writer()

    def select(self, half: int) -> str:
        return f"select * from src where orderkey {'>=' if half else '<'} {self.middle}"

    def is_right(self) -> bool:
        return self.db.sql(lineitem.digest("dst")) == self.expected


class Postgres(Tables):
    name = "PostgreSQL"

    def __init__(self, db: PostgresDatabase, rows: int) -> None:
        self.db, self.client, self.middle = db, db.psql, rows // 8 + 1
        db.sql(lineitem.create("src") + lineitem.fill(rows))
        self.expected = db.sql(lineitem.digest("src"))

    def export(self, half: int, form: str) -> str:
        return shlex.join([*self.client, "-c", f"copy ({self.select(half)}) to stdout (format {form})"])

    def load(self, form: str) -> str:
        return shlex.join([*self.client, "-c", f"copy dst from stdin (format {form})"])

    def reset(self) -> None:
        self.db.sql(lineitem.create("dst") + "checkpoint")


class Mysql(Tables):
    name = "MySQL"

    def __init__(self, db: MysqlDatabase, source: Postgres) -> None:
        self.db, self.middle, self.expected = db, source.middle, source.expected
        self.client = [word for word in db.client if word not in ("--raw", "--unbuffered")]
        db.sql(lineitem.create("src"))
        for half in (0, 1):
            subprocess.run(f"{source.export(half, 'text')} | {self.load('text', 'src')}", shell=True, check=True,
                           env=source.db.env | db.env)
        db.sql("analyze table src")

    def export(self, half: int, form: str) -> str:
        assert form == "text"
        return shlex.join([*self.client, "--quick", "-e", self.select(half)])

    def load(self, form: str, table: str = "dst") -> str:
        fields = "fields terminated by ',' optionally enclosed by '\"'" if form == "csv" else ""
        statement = f"load data local infile '/dev/stdin' into table {table} {fields}"
        return shlex.join([*self.client, "--local-infile", "-e", statement])

    def reset(self) -> None:
        self.db.sql(lineitem.create("dst"))
