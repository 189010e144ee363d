import os
import secrets

import pytest
from kube import PASSWORD_START, Namespace, Operator, Volume, example, fetch, shard_orders
from support.postgres import PostgresServer


def new_namespace():
    return Namespace(f"datax-test-{secrets.token_hex(4)}")


@pytest.fixture(scope="session")
def operator():
    if "NODE_IP" not in os.environ:
        pytest.exit("start these tests with tests/cluster/run, which chooses the cluster", returncode=2)
    release = Operator(new_namespace())
    release.install()
    yield release
    release.uninstall()
    release.namespace.delete()


@pytest.fixture(scope="session")
def server(operator):
    with PostgresServer(host=os.environ["NODE_IP"]) as started:
        yield started


@pytest.fixture
def namespace(operator, request):
    """Whatever a test has done in it, the database's password must have stayed in its Secret."""
    created = new_namespace()
    yield created
    readable = created.everything_readable() + operator.log() + fetch(operator.pod(), 8080, "/metrics")
    created.delete()
    request.node.add_report_section("teardown", "cluster", readable)
    assert PASSWORD_START not in readable


@pytest.fixture
def db(namespace, server):
    """An empty database, named by the Secret that the examples use."""
    database = server.create_database()
    namespace.apply({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "shop"},
                     "stringData": {"url": database.url, "username": server.user, "password": server.password}})
    return database


@pytest.fixture
def orders_job(db):
    """Fills `orders`, and returns the example that copies it. The copy has no key, so a repeated row would stay."""
    def make(rows, rows_per_second=None):
        db.sql(f"""
            create table orders as select id, md5(id::text) as note, (id / 100.0)::numeric(12, 2) as amount,
                timestamptz '2020-01-01 00:00+00' + id * interval '1.5 s' as placed from generate_series(1, {rows}) id;
            alter table orders add primary key (id);
            analyze orders;
            create table orders_copy (like orders)""")
        job = example("postgresql-to-postgresql")
        if rows_per_second:
            job["spec"]["job"]["setting"]["speed"]["record"] = rows_per_second
        return job

    return make


@pytest.fixture
def shards_job(db, orders_job):
    """The same copy as many short tasks in two pods, so that a pod soon has some committed and more to come."""
    def make(shards, rows_per_second=None):
        job = orders_job(shards * 1000, rows_per_second)
        shard_orders(db, job, shards)
        return job

    return make


@pytest.fixture
def volume(namespace, tmp_path):
    if namespace.items("storageclasses"):
        yield Volume(namespace, "exports", storage_class=None)
        return
    tmp_path.chmod(0o777)
    namespace.apply({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": namespace.name}, "spec": {
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": namespace.name,
        "hostPath": {"path": str(tmp_path)}}})
    yield Volume(namespace, "exports", storage_class=namespace.name)
    namespace.kubectl("delete", "persistentvolume", namespace.name, "--wait=false")
