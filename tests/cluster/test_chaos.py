"""Every row arrives once, whatever dies. scripts/chaos chooses other seeds and more faults."""

import collections
import os
import random
import time

import pytest
from commit_cutter import CommitCutter
from faults import KINDS, Faults
from kube import PASSWORD_START, container_states, eventually, parameters
from support.postgres import PostgresServer

SEEDS = [int(seed) for seed in os.environ.get("DATAX_CHAOS_SEEDS", "1 2").split()]
FAULTS = int(os.environ.get("DATAX_CHAOS_FAULTS", len(KINDS)))
FAULTS_IN_A_JOB = 20
ROWS_PER_SECOND = 4000
CONTENT = "select count(*), md5(string_agg(row::text, '' order by id)) from {} row"

pytestmark = pytest.mark.skipif("DATAX_TEST_KUBECONFIG" in os.environ, reason="it signals processes on the node")


@pytest.fixture(scope="module")
def target(operator):
    operator.install("--set", "leaseSeconds=5")
    with PostgresServer(host=os.environ["NODE_IP"]) as server, CommitCutter(server.host, server.port) as cutter:
        yield server, cutter


def torment(faults, waiting, struck, chance):
    """Inflicts faults from the front of `waiting` until the job is complete, and returns its status."""
    next_fault, left = time.monotonic() + chance.uniform(0, 4), FAULTS_IN_A_JOB

    def step(status):
        nonlocal next_fault, left
        assert "failure" not in status, status["message"]
        faults.wake(status)
        if status["phase"] != "Complete" and waiting and left and time.monotonic() >= next_fault:
            if waiting[0](faults, status):
                struck[waiting.popleft().__name__, status["phase"]] += 1
                next_fault, left = time.monotonic() + chance.uniform(0, 2), left - 1
                return True
        return status["phase"] == "Complete"

    try:
        while (status := faults.job.wait_until(step, "the next fault or completion"))["phase"] != "Complete":
            pass
    finally:
        faults.wake()
    eventually(lambda: not any("running" in container_states(pod) for pod in faults.job.pods()), "stale pods to end")
    return status


@pytest.mark.parametrize("seed", SEEDS)
def test_every_row_arrives_once(namespace, operator, db, shards_job, target, seed):
    server, cutter = target
    chance = random.Random(seed)
    waiting = collections.deque([kind for _ in range(FAULTS) for kind in chance.sample(KINDS, len(KINDS))][:FAULTS])
    shards = 24 + 2 * min(FAULTS, FAULTS_IN_A_JOB)
    manifest = shards_job(shards, ROWS_PER_SECOND)
    # A frozen runner must outlive the order to stop.
    manifest["spec"]["podTemplate"]["spec"]["terminationGracePeriodSeconds"] = 600
    manifest["spec"] |= {"stallSeconds": 5, "backoffLimit": FAULTS_IN_A_JOB}
    writer = parameters(manifest, "writer")
    writer["preSql"] = ["insert into statements select 'pre' from pg_sleep(1)"]
    writer["postSql"] = ["insert into statements select 'post ' || count(*) from orders_copy, pg_sleep(1)"]

    struck: collections.Counter = collections.Counter()
    totals: collections.Counter = collections.Counter()
    while waiting:
        copy = server.create_database()
        copy.sql("""create table orders_copy (id int, note text, amount numeric(12, 2), placed timestamptz);
                    create table statements (name text)""")
        writer["connection"][0]["jdbcUrl"] = f"jdbc:postgresql://{server.host}:{cutter.port}/{copy.name}"
        manifest["metadata"]["name"] = f"chaos-{totals['jobs']}"
        faults = Faults(namespace.submit(manifest), operator, server, cutter, chance)
        status = torment(faults, waiting, struck, chance)

        rows = shards * 1000
        assert copy.sql(CONTENT.format("orders_copy")) == db.sql(CONTENT.format("orders"))
        assert copy.sql("select name from statements order by name desc") == ["pre", f"post {rows}"]
        assert [status["totals"][name] for name in ("recordsRead", "recordsWritten", "recordsDirty", "tasksDone")] == [
            rows, rows, 0, sum(group["tasks"] for group in status["groups"])]
        totals.update(jobs=1, rows=rows, replaced=status["replacements"], woken=faults.woken)
        print(f"seed {seed}: {struck.total()} of {FAULTS} faults, {dict(totals)}", flush=True)
        if waiting:
            assert PASSWORD_START not in namespace.everything_readable()
            namespace.kubectl("delete", "dataxjob", faults.job.name)
    for (kind, phase), count in sorted(struck.items()):
        print(f"seed {seed}: {kind} while {phase}: {count}")
