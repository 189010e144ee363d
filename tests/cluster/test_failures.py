"""Jobs that fail, wait or are deleted."""

from kube import eventually, example


def test_a_wrong_password_fails_with_that_reason(namespace, db, orders_job):
    manifest = orders_job(10)
    db.sql("insert into orders_copy (id) values (-1)")
    namespace.kubectl("patch", "secret", "shop", "--patch", '{"stringData": {"password": "not-the-password"}}')
    job = namespace.submit(manifest)
    assert "password authentication failed" in job.wait_for_failure()["message"]
    assert "not-the-password" not in namespace.everything_readable()
    assert job.runners() == []
    assert db.sql("select id from orders_copy") == ["-1"]


def test_an_unknown_plugin_is_named(namespace):
    manifest = example("hello")
    manifest["spec"]["job"]["content"][0]["reader"]["name"] = "steamreader"
    failure = namespace.submit(manifest).wait_for_failure()
    assert failure["reason"] == "JobError" and "steamreader" in failure["message"]


def test_a_misspelt_pod_template_is_refused(namespace):
    manifest = example("hello")
    manifest["spec"]["podTemplate"] = {"spec": {"nodeSelecter": {"disk": "ssd"}}}
    failure = namespace.submit(manifest).wait_for_failure()
    assert failure["reason"] == "InvalidSpec" and "nodeSelecter" in failure["message"]


def test_pending_pods_show_why_and_go_on_when_they_can(namespace):
    unplaced = example("hello")
    unplaced["metadata"]["name"] = "unplaced"
    unplaced["spec"]["podTemplate"] = {"spec": {"nodeSelector": {"disk": "none"}}}
    namespace.submit(unplaced).wait_until(lambda status: "Unschedulable" in status["message"], "the scheduler's reason")

    manifest = example("hello")
    manifest["spec"]["params"] = [{"name": "GREETING", "valueFrom": {"secretKeyRef": {"name": "late", "key": "text"}}}]
    job = namespace.submit(manifest)
    job.wait_until(lambda status: 'secret "late" not found' in status["message"], "the kubelet's reason")
    namespace.kubectl("create", "secret", "generic", "late", "--from-literal=text=hello")
    job.wait_for_success()


def test_a_deleted_runner_fails_the_job_and_repeats_no_row(namespace, db, orders_job):
    # Many small tables on one channel to a pod, so that the victim has committed some tasks and has more to come.
    manifest = orders_job(100_000, rows_per_second=4000)
    manifest["spec"]["job"]["setting"]["speed"]["channel"] = 2
    manifest["spec"]["core"] = {"container": {"taskGroup": {"channel": 1}}}
    tables = [f"orders_{n}" for n in range(50)]
    db.sql(";".join(f"create table {table} as select * from orders where (id - 1) / 2000 = {n}"
                    for n, table in enumerate(tables)))
    manifest["spec"]["job"]["content"][0]["reader"]["parameter"]["connection"][0]["table"] = tables
    job = namespace.submit(manifest)
    status = job.wait_until(lambda status: status["totals"]["tasksDone"] > 0, "a committed task")
    victim = next(group["pod"]["name"] for group in status["groups"] if group["totals"].get("tasksDone"))
    others = {pod["metadata"]["uid"] for pod in job.pods() if pod["metadata"]["name"] != victim}

    namespace.kubectl("delete", "pod", victim)
    failure = job.wait_for_failure()
    assert failure["reason"] == "PodDeleted" and f"pod {victim} was deleted" in failure["message"]
    assert {pod["metadata"]["uid"] for pod in job.pods()} == others
    rows, distinct = db.sql("select unnest(array[count(*), count(distinct id)]) from orders_copy")
    assert 0 < int(rows) == int(distinct) < 100_000


def test_a_runner_that_vanishes_while_the_operator_is_down_is_not_replaced(namespace, operator, orders_job):
    job = namespace.submit(orders_job(100_000, rows_per_second=2000))
    victim = job.wait_for_rows()["groups"][0]["pod"]["name"]
    operator.namespace.kubectl("scale", "deployment", "--all", "--replicas=0")
    try:
        eventually(lambda: not operator.namespace.items("pods"), "the operator to end")
        namespace.kubectl("delete", "pod", victim, "--force", "--grace-period=0")
    finally:
        operator.namespace.kubectl("scale", "deployment", "--all", "--replicas=1")
    assert job.wait_for_failure()["reason"] == "PodDeleted"
    assert [pod["metadata"]["labels"]["datax.io/task-group"] for pod in job.runners()] == ["1"]


def test_a_deleted_coordinator_fails_the_job_and_stops_the_runners(namespace, orders_job):
    job = namespace.submit(orders_job(100_000, rows_per_second=2000))
    coordinator = job.wait_for_rows()["coordinator"]["name"]
    namespace.kubectl("delete", "pod", coordinator)
    assert job.wait_for_failure()["message"].startswith(f"pod {coordinator} was deleted")
    assert [group["pod"]["state"] for group in job.status()["groups"]] == ["Stopped", "Stopped"]
    assert len(job.pods()) == 2, "stopped pods are kept for their logs"


def test_a_failed_job_leaves_the_earlier_files_whole(namespace, orders_job, volume):
    manifest = orders_job(1000)
    manifest["spec"]["podTemplate"] = volume.pod_template()
    content = manifest["spec"]["job"]["content"][0]
    content["writer"] = {"name": "txtfilewriter",
                         "parameter": {"path": "/data", "fileName": "orders", "writeMode": "truncate"}}
    assert len(namespace.submit(manifest).wait_for_success()["groups"]) == 2
    *files, rows = volume.shell("ls -A; cat orders* | wc -l").split()
    assert rows == "1000"

    manifest["metadata"]["name"] = "broken"
    content["reader"]["parameter"]["column"] = ["id", "1 / (id - 1000)"]
    assert "division by zero" in namespace.submit(manifest).wait_for_failure()["message"]
    assert volume.shell("ls; cat orders* | wc -l").split() == [*files, "1000"]


def test_deleting_a_job_removes_its_pods_and_its_plan(namespace, orders_job):
    job = namespace.submit(orders_job(100_000, rows_per_second=1000))
    job.wait_for_rows()
    assert len(namespace.items("pods,configmaps", "datax.io/job=orders")) == 6
    namespace.kubectl("delete", "dataxjob", "orders")
    eventually(lambda: not namespace.items("pods,configmaps", "datax.io/job=orders"), "the job's objects to go")
