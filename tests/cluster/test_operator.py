"""The chart, the CRD and the operator's own process."""

import base64
import os
import subprocess

import pytest
from kube import IMAGE, ROOT, CommandError, Job, example, fetch, run


def test_the_chart_is_clean():
    run("helm", "lint", "--strict", str(ROOT / "charts/datax-operator"))


def test_the_operator_cannot_read_secrets(namespace, operator):
    account = f"--as=system:serviceaccount:{operator.namespace.name}:{operator.RELEASE}"
    namespace.kubectl("get", "pods", account)
    for request in (["secrets"], ["secret", "shop"]):
        with pytest.raises(CommandError, match="Forbidden"):
            namespace.kubectl("get", *request, account)


def test_health_and_metrics_are_served(namespace, operator):
    namespace.kubectl("apply", "-f", str(ROOT / "examples/kubernetes/hello.yaml"))
    Job(namespace, "hello").wait_for_success()
    assert fetch(operator.pod(), 8080, "/healthz") == "ok\n"
    lines = fetch(operator.pod(), 8080, "/metrics").splitlines()
    samples = dict(line.split() for line in lines if not line.startswith("#"))
    assert float(samples['datax_operator_jobs{phase="Complete"}']) >= 1
    assert float(samples["datax_operator_reconcile_duration_seconds_count"]) >= 1


def test_the_spec_cannot_change(namespace):
    manifest = example("hello")
    namespace.submit(manifest).wait_for_success()
    manifest["spec"]["job"]["setting"]["speed"]["channel"] = 2
    with pytest.raises(CommandError, match="cannot change"):
        namespace.apply(manifest)


def test_an_upgrade_updates_the_crd(operator):
    short_names = ("get", "crd", "dataxjobs.datax.io", "-o", "jsonpath={.spec.names.shortNames}")
    run("kubectl", "patch", "crd", "dataxjobs.datax.io", "--type=merge", "--field-manager=older-chart",
        "--patch", '{"spec": {"names": {"shortNames": null}}}')
    assert run("kubectl", *short_names) == ""
    operator.install("--reuse-values")
    assert run("kubectl", *short_names) == '["dxj"]'


@pytest.mark.skipif("DATAX_TEST_KUBECONFIG" in os.environ, reason="this machine may not reach that cluster's pods")
def test_two_operators_at_once_run_each_job_once(namespace, operator, db, orders_job, tmp_path):
    """The second runs outside the cluster, from a kubeconfig. Each makes the other's cache stale."""
    key_file = tmp_path / "key"
    key = operator.namespace.kubectl("get", "secret", f"{operator.RELEASE}-key", "-o", "jsonpath={.data.key}")
    key_file.write_bytes(base64.b64decode(key))
    manifest = orders_job(1000)
    del manifest["spec"]["job"]["content"][0]["writer"]["parameter"]["preSql"]
    command = [ROOT / "build/bin/datax-operator", "--image", IMAGE, "--key-file", key_file, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as second:
        try:
            assert "watching DataXJobs" in second.stderr.readline()
            jobs = []
            for n in range(3):
                # A live run of the very same job would refuse the others.
                manifest["spec"]["job"]["content"][0]["reader"]["parameter"]["where"] = f"id > -{n}"
                jobs.append(namespace.submit(manifest | {"metadata": {"name": f"copy-{n}"}}))
            for job in jobs:
                job.wait_for_success()
        finally:
            second.terminate()
            print(second.stderr.read())
    assert second.returncode == 0
    assert db.sql("select distinct count(*) from orders_copy group by id") == ["3"]
