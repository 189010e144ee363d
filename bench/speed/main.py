"""Copies the same rows with datax and with a peer in turn, checks every result, and prints the medians."""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from routes import Route, routes
from stores import Files, Mysql, Postgres
from support.datax import BUILD, job
from support.mysql import MariadbServer
from support.postgres import PostgresServer

POSTGRES = "-c synchronous_commit=off -c shared_buffers=1GB -c max_wal_size=8GB -c autovacuum=off"
MARIADB = "--innodb-flush-log-at-trx-commit=0 --innodb-buffer-pool-size=2G --innodb-log-file-size=2G"
SHELL = ["bash", "-o", "pipefail", "-c"]


@dataclass
class Cost:
    """CPU time and memory are the client's, not the servers'."""

    wall: float
    cpu: float
    megabytes: float


def measure(route: Route, commands: list[str], folder: Path, env: dict[str, str]) -> Cost:
    route.target.reset()
    os.sync()
    reports = [folder / f"usage{index}" for index in range(len(commands))]
    started = time.perf_counter()
    processes = [subprocess.Popen(["/usr/bin/time", "-f", "%U %S %M", "-o", report, *SHELL, command], env=env)
                 for report, command in zip(reports, commands)]
    codes = [process.wait() for process in processes]
    wall = time.perf_counter() - started
    if any(codes) or not route.target.is_right():
        raise SystemExit(f"{route.name}: a wrong result from {commands[0]}")
    usages = [[float(word) for word in report.read_text().split()] for report in reports]
    return Cost(wall, sum(user + system for user, system, _ in usages), sum(usage[2] for usage in usages) / 1024)


def middle(costs: list[Cost]) -> Cost:
    return Cost(median(c.wall for c in costs), median(c.cpu for c in costs), median(c.megabytes for c in costs))


def compare(route: Route, runs: int, folder: Path, env: dict[str, str]) -> str:
    (folder / "job.json").write_text(json.dumps(job(route.source.reader(), route.target.writer(), channel=2)))
    command = shlex.join([str(BUILD / "bin/datax"), "run", "--log-level", "warn", str(folder / "job.json")])
    pairs = [[measure(route, commands, folder, env) for commands in ([command], route.commands)] for _ in range(runs)]
    ours, theirs = (middle(list(costs)) for costs in zip(*pairs))
    return (f"| {route.name} | {ours.wall:.2f} | {ours.cpu:.2f} | {ours.megabytes:.0f} | {route.peer} | "
            f"{theirs.wall:.2f} | {ours.wall / theirs.wall:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("routes", nargs="*", metavar="ROUTE", help='such as "CSV to PostgreSQL"; by default all')
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="datax-bench-")))
        pg = Postgres(stack.enter_context(PostgresServer(settings=POSTGRES)).create_database(), options.rows)
        files = Files(folder, pg)
        my = None
        if not options.routes or any("MySQL" in name for name in options.routes):
            my = Mysql(stack.enter_context(MariadbServer(settings=MARIADB)).create_database(), pg)
        env = {**pg.db.env, **(my.db.env if my else {}), "XDG_STATE_HOME": str(folder)}

        print(f"{options.rows:,} rows, {files.whole.stat().st_size / 1e6:.0f} MB as CSV, medians of {options.runs}\n")
        print("| Route | Wall s | CPU s | MB | Peer | Peer's wall s | Ratio |\n|---|---|---|---|---|---|---|")
        for route in routes(files, pg, my):
            if not options.routes or route.name in options.routes:
                print(compare(route, options.runs, folder, env), flush=True)


if __name__ == "__main__":
    main()
