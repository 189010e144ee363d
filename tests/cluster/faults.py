"""What the chaos test does to a running job. It signals processes, so it must run on the test cluster's node."""

import contextlib
import os
import random
import signal
import time
from collections.abc import Callable
from pathlib import Path

from commit_cutter import CommitCutter
from kube import Job, Namespace, Object, Operator, eventually
from support.postgres import PostgresServer


def process_of(pod_name: str) -> int | None:
    """The first process of the pod's container, by the host name that it was given."""
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"HOSTNAME={pod_name}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                if (folder / "comm").read_text().startswith("datax"):
                    return int(folder.name)
    return None


def send(process: int | None, number: signal.Signals) -> bool:
    with contextlib.suppress(ProcessLookupError):
        if process is not None:
            os.kill(process, number)
            return True
    return False


def force_delete(namespace: Namespace, pod_name: str) -> None:
    namespace.kubectl("delete", "pod", pod_name, "--force", "--grace-period=0", "--ignore-not-found")


class Faults:
    """Each fault returns whether it struck. It cannot while its victim is not running."""

    def __init__(self, job: Job, operator: Operator, target: PostgresServer, cutter: CommitCutter,
                 chance: random.Random) -> None:
        self.job, self.operator, self.target, self.cutter, self.chance = job, operator, target, cutter, chance
        # Task groups by process.
        self.frozen: dict[int, int] = {}
        self.woken = 0

    def _runner(self, status: Object) -> tuple[Object, int] | None:
        groups = [(group, process) for group in status.get("groups", [])
                  if group["pod"]["state"] == "Running" and (process := process_of(group["pod"]["name"]))
                  and process not in self.frozen]
        return self.chance.choice(groups) if groups else None

    def delete_runner(self, status: Object) -> bool:
        if victim := self._runner(status):
            force_delete(self.job.namespace, victim[0]["pod"]["name"])
        return bool(victim)

    def freeze_runner(self, status: Object) -> bool:
        victim = self._runner(status)
        if not victim or not send(victim[1], signal.SIGSTOP):
            return False
        self.frozen[victim[1]] = victim[0]["id"]
        return True

    def kill_coordinator(self, status: Object) -> bool:
        record = status["coordinator"]
        if not send(process_of(record["name"]), signal.SIGKILL):
            return False
        # Each death but a deletion doubles the back-off, which would soon take up the whole run.
        if record.get("failures") or self.chance.random() < 0.7:
            force_delete(self.job.namespace, record["name"])
        return True

    def kill_operator(self, _: Object) -> bool:
        name = self.operator.pod()["metadata"]["name"]
        if not send(process_of(name), signal.SIGKILL):
            return False
        force_delete(self.operator.namespace, name)
        return True

    def restart_target(self, _: Object) -> bool:
        self.target.stop()
        self.target.start()
        return True

    def cut_commit(self, _: Object) -> bool:
        self.cutter.armed.set()
        deadline = time.monotonic() + 2
        eventually(lambda: not self.cutter.armed.is_set() or time.monotonic() > deadline, "a commit")
        struck = not self.cutter.armed.is_set()
        self.cutter.armed.clear()
        return struck

    def wake(self, status: Object | None = None) -> None:
        """Wakes the frozen runners whose successors have finished; without a status, all of them."""
        for process, group in list(self.frozen.items()):
            if status is None or status["groups"][group]["pod"]["state"] == "Succeeded":
                self.woken += send(process, signal.SIGCONT)
                del self.frozen[process]


KINDS: list[Callable[[Faults, Object], bool]] = [
    Faults.delete_runner, Faults.freeze_runner, Faults.kill_coordinator, Faults.kill_operator, Faults.restart_target,
    Faults.cut_commit]
