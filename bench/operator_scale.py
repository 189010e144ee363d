#!/usr/bin/python3
"""Measures the operator on the test cluster. docs/operator.md has the commands and the figures."""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("tests", "tests/cluster")]

from kube import Namespace, Operator, eventually, fetch  # type: ignore[import]  # noqa: E402
from operator_tools import hello, samples, waiting_job  # type: ignore[import]  # noqa: E402

CLIENTS = 20


def usage(operator: Operator) -> str:
    """Of the operator's process, since it started."""
    text = operator.namespace.kubectl("exec", operator.pod()["metadata"]["name"], "--", "cat", "/proc/1/stat",
                                      "/proc/1/status")
    seconds = sum(map(int, text.split()[13:15])) / os.sysconf("SC_CLK_TCK")
    peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", text)[0])
    return f"operator: {peak_kib * 1024 / 1e6:.0f} MB at the peak, {seconds:.1f} s of CPU"


def time_to_complete(namespace: Namespace, manifest: dict) -> float:
    started = time.monotonic()
    job = namespace.submit(manifest)
    namespace.kubectl("wait", f"dataxjob/{job.name}", "--for=jsonpath={.status.completionTime}", "--timeout=230s")
    elapsed = time.monotonic() - started
    job.wait_for_success()
    return elapsed


def latency(namespace: Namespace, operator: Operator) -> str:
    times = [time_to_complete(namespace, hello(f"hello-{number}")) for number in range(9)]
    return f"10 rows, apply to Complete: median {statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f})"


def plan(namespace: Namespace, operator: Operator, tasks: int = 100_000) -> str:
    namespace.kubectl("label", "namespace", namespace.name, "pod-security.kubernetes.io/enforce-")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for number in range(tasks):
            Path(folder, f"part-{number}.csv").write_text(f"{number}\n")
        manifest = hello("plan")
        manifest["spec"]["job"] = {"setting": {"speed": {"channel": 10}}, "content": [{
            "reader": {"name": "txtfilereader", "parameter": {"path": ["/data"], "column": ["*"]}},
            "writer": {"name": "streamwriter", "parameter": {"print": False}}}]}
        manifest["spec"]["podTemplate"] = {"spec": {
            "volumes": [{"name": "data", "hostPath": {"path": folder}}],
            "containers": [{"name": "datax", "volumeMounts": [{"name": "data", "mountPath": "/data"}]}]}}
        elapsed = time_to_complete(namespace, manifest)
    status = namespace.items("dataxjobs")[0]["status"]
    assert status["totals"]["tasksDone"] == status["totals"]["recordsWritten"] == tasks, status
    parts = [part for item in namespace.items("configmaps") for part in item.get("binaryData", {}).values()]
    return (f"{tasks:,} tasks, apply to Complete: {elapsed:.1f} s; plan: {sum(map(len, parts)) * 3 / 4e6:.1f} MB in "
            f"{len(parts)} ConfigMaps; {usage(operator)}")


def burst(namespace: Namespace, operator: Operator, jobs: int = 1000) -> str:
    def count_pods() -> int:
        page = json.loads(namespace.kubectl("get", "--raw", f"/api/v1/namespaces/{namespace.name}/pods?limit=1"))
        return len(page["items"]) + int(page["metadata"].get("remainingItemCount", 0))

    job = waiting_job("")
    items = [job | {"metadata": {"name": f"job-{number}"}} for number in range(jobs)]
    # One kubectl sends its objects one after another.
    lists = [json.dumps({"apiVersion": "v1", "kind": "List", "items": items[n::CLIENTS]}) for n in range(CLIENTS)]
    started = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(lambda text: namespace.kubectl("apply", "--server-side", "-f", "-", stdin=text), lists))
    applied = time.monotonic() - started
    while count_pods() < jobs:
        time.sleep(0.5)
    elapsed = time.monotonic() - started
    while samples(fetch(operator.pod(), 8080, "/metrics"))["datax_operator_queue_depth"] > 0:
        time.sleep(2)
    return f"{jobs:,} jobs: applied in {applied:.1f} s, all with a pod at {elapsed:.1f} s; {usage(operator)}"


def main() -> None:
    # The burst is last, since the cluster is busy for long afterwards.
    cases: dict[str, Callable[..., str]] = {"latency": latency, "plan": plan, "burst": burst}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=cases, help="may repeat; all by default")
    chosen = parser.parse_args().case or cases
    if "NODE_IP" not in os.environ:
        parser.error("run this under `tests/cluster/testcluster exec`")
    operator = Operator(Namespace("datax-bench"))
    for name in chosen:
        # A new process each time, with its own peak of memory.
        operator.install(f"--set=podLabels.run={name}-{os.getpid()}")
        eventually(lambda: len(operator.namespace.items("pods")) == 1, "the end of the old operator")
        eventually(lambda: samples(fetch(operator.pod(), 8080, "/metrics"))["datax_operator_leader"], "the new one")
        namespace = Namespace(f"datax-bench-{name}-{os.getpid()}")
        load = os.getloadavg()[0]
        print(f"{cases[name](namespace, operator)}; load before: {load:.1f} on {os.cpu_count()} cores", flush=True)
        namespace.delete()


if __name__ == "__main__":
    main()
