import json
import shutil
import signal
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.database import free_port
from support.datax import BUILD, job, stream

TOKEN = "token-8fQ2xLr0"


def printing(**keys):
    document = job(stream(3, "x"), {"name": "streamwriter", "parameter": {}})
    document["job"] |= keys
    return document


def failing(**keys):
    return printing(preHandler=marker("absent", timeoutSeconds=0), **keys)


def marker(path, **parameters):
    return {"pluginName": "marker", "parameter": {"path": path} | parameters}


def read_until(process, text):
    assert any(text in line for line in process.stderr)


def test_a_job_waits_for_its_marker(datax):
    process = datax.start(printing(preHandler=marker("_SUCCESS")))
    read_until(process, "waiting up to 3600 s for _SUCCESS")
    assert process.poll() is None
    (datax.folder / "_SUCCESS").touch()
    result = datax.wait(process)
    assert (result.code, result.out) == (0, "x\n" * 3)


def test_the_wait_has_a_limit(datax):
    document = printing(preHandler=marker("_SUCCESS", timeoutSeconds=1), postHandler=marker("done"))
    assert datax.fails(document, "_SUCCESS did not appear within 1 s").out == ""
    assert not (datax.folder / "done").exists()


def test_the_wait_can_be_cancelled(datax):
    process = datax.start(printing(preHandler=marker("_SUCCESS")))
    read_until(process, "waiting")
    process.send_signal(signal.SIGTERM)
    result = datax.wait(process)
    assert result.code != 0 and result.out == ""


def test_the_marker_holds_the_report(datax):
    for _ in range(2):
        datax.run(printing(postHandler=marker("new/_SUCCESS")))
    [written] = (datax.folder / "new").iterdir()
    report = json.loads(written.read_text())
    assert (written.name, report["status"], report["totals"]["records_written"]) == ("_SUCCESS", "succeeded", 3)


def test_a_marker_that_cannot_be_written_fails_the_job(datax):
    datax.fails(printing(postHandler=marker("job.json/_SUCCESS")), "postHandler", "job.json/_SUCCESS")


class Receiver(ThreadingHTTPServer):
    """Keeps each request, and answers with the next of `statuses`, then 200. None never answers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.requests, self.statuses, self.closing = [], [], threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/{TOKEN}"


class Request(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self):
        self.server.requests.append((self.headers, self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        if status is None:
            self.server.closing.wait()
            return
        self.send_response(status)
        self.send_header("Location", self.server.url)
        self.end_headers()
        self.wfile.write(b"an answer that must not be printed")


@pytest.fixture
def receiver(datax):
    datax.env["no_proxy"] = "*"
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.closing.set()
        server.shutdown()


def webhook(receiver, **parameters):
    return {"webhook": {"url": receiver.url} | parameters}


def test_the_webhook_gets_the_report_without_secrets(datax, receiver):
    result = datax.run(printing(hooks=webhook(receiver, headers={"Authorization": f"Bearer {TOKEN}\n"})))
    [(headers, body)] = receiver.requests
    assert (headers["Authorization"], headers["Content-Type"]) == (f"Bearer {TOKEN}", "application/json")
    report = json.loads(body)
    assert (report["status"], report["error"], report["totals"]["records_written"]) == ("succeeded", None, 3)
    assert report["job"]["job"]["content"][0]["reader"]["name"] == "streamreader"
    assert TOKEN not in body + result.log and result.out == "x\n" * 3


def test_the_webhook_hears_of_a_failure(datax, receiver):
    datax.fails(failing(hooks=webhook(receiver)))
    [(_, body)] = receiver.requests
    assert json.loads(body)["status"] == "failed" and "absent did not appear" in json.loads(body)["error"]


@pytest.mark.parametrize("statuses, tries, warning", [
    ([503, 429], 3, None), ([None], 2, None), ([500] * 9, 3, "HTTP 500"), ([404], 1, "HTTP 404"),
    ([307], 1, "HTTP 307")])
def test_retries_and_a_failed_hook_leave_the_job_a_success(datax, receiver, statuses, tries, warning):
    receiver.statuses = list(statuses)
    log = datax.run(printing(hooks=webhook(receiver, retries=2, timeoutSeconds=5 if None in statuses else 60))).log
    assert len(receiver.requests) == tries and TOKEN not in log
    assert f"failed: the server answered {warning}" in log if warning else "hook webhook failed" not in log


def test_an_unreachable_server_is_only_logged(datax, receiver):
    hooks = webhook(receiver, url=f"http://127.0.0.1:{free_port()}/{TOKEN}", retries=0)
    log = datax.run(printing(hooks=hooks)).log
    assert "hook webhook failed" in log and TOKEN not in log


@pytest.mark.parametrize("name, trusted, requests", [("IP:127.0.0.1", True, 1), ("IP:127.0.0.1", False, 0),
                                                     ("DNS:other.invalid", True, 0)])
def test_certificates_are_checked(datax, receiver, name, trusted, requests):
    certificate, key = datax.folder / "server.crt", datax.folder / "server.key"
    subprocess.run(["openssl", "req", "-x509", "-noenc", "-newkey", "ed25519", "-subj", "/CN=test", "-addext",
                    f"subjectAltName={name}", "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    receiver.socket = context.wrap_socket(receiver.socket, server_side=True)
    hooks = webhook(receiver, url=receiver.url.replace("http", "https"), caFile=str(certificate) if trusted else "")
    log = datax.run(printing(hooks=hooks)).log
    assert len(receiver.requests) == requests and ("certificate" in log) == (requests == 0)


@pytest.mark.parametrize("parameters, mention", [
    ({"url": f"file:{TOKEN}"}, "must start with http:// or https://"),
    ({"url": f"http://127.0.0.1:port/{TOKEN}"}, "not a valid URL"),
    ({"headers": {"X-Key": f"{TOKEN}\r\nX-Other: 1"}}, "line break"),
    ({"headers": {"X-Key: 1\r\nX-Other": TOKEN}}, "not a header's name"),
    ({"headers": {"content-length": "1"}}, "cannot be set"),
])
def test_bad_webhook_parameters_are_refused_before_the_job(datax, receiver, parameters, mention):
    result = datax.fails(printing(hooks=webhook(receiver, **parameters)), mention)
    assert result.out == "" and TOKEN not in result.log and not receiver.requests


def test_a_hook_runs_for_every_job_unless_it_is_on_request(datax, receiver):
    folder = datax.folder / "home/hook/audit"
    folder.mkdir(parents=True)
    shutil.copy(BUILD / "lib/datax/hook/webhook/webhook.so", folder / "audit.so")
    datax.env["DATAX_HOME"] = str(datax.folder / "home")
    datax.fails(printing(), "job.hooks.audit.url is required")

    (folder / "on-request").touch()
    datax.run(printing())
    assert not receiver.requests
    datax.run(printing(hooks={"audit": {"url": receiver.url}}))
    assert len(receiver.requests) == 1
