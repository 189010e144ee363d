"""Jobs that succeed."""

import copy
from datetime import datetime

import pytest
from kube import DIFFERENCES, ROOT, Job, example, fetch


def test_a_million_rows_go_through_two_runners_with_progress(namespace, db, orders_job):
    job = namespace.submit(orders_job(1_000_000))

    job.wait_until(lambda status: status["rowsPerSecond"] > 0 and status["progress"] != "0%", "progress")
    header, row = (line.split() for line in namespace.kubectl("get", "dataxjob").splitlines())
    assert header == ["NAME", "PHASE", "PROGRESS", "ROWS", "SPEED", "AGE"]
    name, phase, progress, rows, speed, unit, _ = row
    assert (name, phase, unit) == ("orders", "Running", "rows/s")
    assert 0 < int(progress.rstrip("%")) < 100 and 0 < int(rows) < 1_000_000 and int(speed.replace(",", "")) > 0
    assert "\ndatax_records_written_total " in fetch(job.runners()[0], 9410, "/metrics")

    namespace.kubectl("wait", "dataxjob/orders", "--for=condition=Complete", "--timeout=120s")
    assert db.sql(DIFFERENCES) == ["0"]
    status = job.status()
    assert (status["progress"], status["totals"]["recordsWritten"]) == ("100%", 1_000_000)
    assert [group["channels"] for group in status["groups"]] == [5, 5]
    assert sorted(pod["metadata"]["labels"]["datax.io/task-group"] for pod in job.runners()) == ["0", "1"]
    for pod in job.pods():
        assert pod["spec"]["containers"][0]["resources"]["limits"] == {"memory": "1Gi"}
        assert {volume["name"] for volume in pod["spec"]["volumes"]} == {"datax-input", "datax-tmp"}, "no API token"
    assert "${PASSWORD}" in namespace.kubectl("get", "configmaps", "-o", "yaml")


def test_a_csv_on_a_volume_loads(namespace, db, volume):
    db.sql("create table customers (id bigint, name text)")
    volume.shell("""printf 'id,name\\n1,Ada\\n2,"Li, ""Bo""\"\\n' > customers.csv""")
    namespace.kubectl("apply", "-f", str(ROOT / "examples/kubernetes/csv-to-postgresql.yaml"))
    Job(namespace, "customers").wait_for_success()
    assert db.sql("select id || ':' || name from customers order by id") == ["1:Ada", '2:Li, "Bo"']


def test_content_entries_run_in_order(namespace, db, orders_job):
    manifest = orders_job(1000)
    db.sql("create table orders_archive (like orders)")
    content = manifest["spec"]["job"]["content"]
    content.append(copy.deepcopy(content[0]))
    del content[1]["reader"]["parameter"]["splitPk"]
    content[1]["reader"]["parameter"]["connection"][0]["table"] = ["orders_copy"]
    content[1]["writer"]["parameter"]["connection"][0]["table"] = ["orders_archive"]

    status = namespace.submit(manifest).wait_for_success()
    assert db.sql("select count(*) || ' ' || count(distinct id) from orders_archive") == ["1000 1000"]
    assert (status["stages"], status["totals"]["recordsWritten"]) == (2, 2000)


def test_the_longest_name_works_and_params_stay_text(namespace):
    manifest = example("hello")
    manifest["metadata"]["name"] = ("nightly.export-" * 17)[:252] + "x"
    manifest["spec"]["job"]["setting"]["speed"]["channel"] = "${CHANNELS}"
    manifest["spec"]["params"] = [{"name": "GREETING", "value": "$(HOSTNAME) $$ 'quoted'"},
                                  {"name": "CHANNELS", "value": "2"}]
    group, = namespace.submit(manifest).wait_for_success()["groups"]
    assert group["channels"] == 2
    assert namespace.kubectl("logs", group["pod"]["name"]).count("$(HOSTNAME) $$ 'quoted'") == 20


@pytest.mark.slow
def test_a_plan_of_a_hundred_thousand_tasks_runs(namespace, volume):
    volume.shell("seq 100000 | split --lines=1 --suffix-length=6 - part-")
    manifest = example("hello")
    manifest["spec"]["podTemplate"] = volume.pod_template()
    manifest["spec"]["job"] = {"setting": {"speed": {"channel": 10}}, "content": [{
        "reader": {"name": "txtfilereader", "parameter": {"path": ["/data/part-*"], "column": ["*"]}},
        "writer": {"name": "streamwriter", "parameter": {"print": False}}}]}
    status = namespace.submit(manifest).wait_for_success()
    assert [group["tasks"] for group in status["groups"]] == [50_000, 50_000]
    assert (status["totals"]["tasksDone"], status["totals"]["recordsWritten"]) == (100_000, 100_000)


def test_a_job_goes_on_when_the_operator_is_killed_and_upgraded(namespace, operator, db, orders_job):
    manifest = orders_job(100_000, rows_per_second=5000)
    db.sql("create table prepared (at timestamptz)")
    manifest["spec"]["job"]["content"][0]["writer"]["parameter"]["preSql"] = [
        "insert into prepared select now() from pg_sleep(3)"]
    job = namespace.submit(manifest)

    job.wait_until(lambda status: status["phase"] == "Preparing", "prepare")
    operator.namespace.kubectl("delete", "pods", "--all", "--force", "--grace-period=0")
    job.wait_for_rows()
    pods_before = {pod["metadata"]["uid"] for pod in job.pods()}
    operator_before = operator.pod()["metadata"]["uid"]
    operator.install("--set", "logLevel=debug")
    assert operator.pod()["metadata"]["uid"] != operator_before

    assert job.wait_for_success()["totals"]["recordsWritten"] == 100_000
    assert f"{namespace.name}/orders: Complete" in operator.log(), "the new operator finished the job"
    assert {pod["metadata"]["uid"] for pod in job.pods()} == pods_before
    assert db.sql("select count(*) from prepared") == ["1"]
    for pod in job.runners():
        ran = pod["status"]["containerStatuses"][0]["state"]["terminated"]
        seconds = (datetime.fromisoformat(ran["finishedAt"]) - datetime.fromisoformat(ran["startedAt"])).seconds
        assert seconds > 15, "the two pods share the job's rate limit"
    assert db.sql(DIFFERENCES) == ["0"]
