import functools
import http.server
import json
import re
import subprocess
import threading

import pytest
from support.datax import BUILD, job, stream

PRINT = {"name": "streamwriter", "parameter": {"print": True}}
QUIET = {"name": "streamwriter", "parameter": {"print": False}}


@pytest.fixture
def datax(datax):
    # As when it replaces the script of an old installation.
    datax.program = datax.folder / "datax.py"
    datax.program.symlink_to(BUILD / "bin/datax.py")
    return datax


def test_ends_with_the_summary_of_datax(datax):
    result = datax.command(datax.save(job(stream(1000, "ab"), QUIET, channel=2)))
    time = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d"
    expected = {"任务启动时刻": time, "任务结束时刻": time, "任务总计耗时": r"\d+s", "任务平均流量": r"(\d+|\d\.\d\dK)B/s",
                "记录写入速度": r"\d+rec/s", "读出记录总数": "2000", "读写失败总数": "0"}
    assert result.code == 0
    for line, (label, value) in zip(result.out.strip().splitlines(), expected.items(), strict=True):
        assert re.fullmatch(f"{label:26}: *{value}", line) and len(line) == 26 + 2 + 19


@pytest.mark.parametrize("options", [
    ["-p", "-Da=1 -Db='x y'"],
    ["-p-Da=1 -Db=\"x y\""],
    ["--params=-Da=1", "--par", "-Db=x\\ y"],
    ["--jvm=-Xms3G -Xmx3G -XX:+UseG1GC -server -Da=1 -Db=no", "-p", "-Db='x y'"],
    ["-p", "-Da=$ONE -Db='x y'", "--jobid", "-1", "-m", "standalone", "-d", "--loglevel=ALL"],
])
def test_options(datax, options):
    name = datax.save(job(stream(1, "${a}", "$b"), PRINT))
    for arguments in [*options, name], [name, *options]:
        result = datax.command(*arguments, ONE="1")
        assert result.code == 0 and result.out.startswith("1\tx y\n"), result.log


@pytest.mark.parametrize("arguments, code", [
    ([], 255), (["a", "b"], 255), (["-r", "streamreader"], 255), (["--unknown", "a"], 2), (["-p"], 2), (["-h"], 0),
    (["absent.json"], 1),
])
def test_exit_codes(datax, arguments, code):
    assert datax.command(*arguments).code == code


def test_a_failure_is_told_once_and_has_no_summary(datax):
    merged = subprocess.run([datax.program, "absent.json"], cwd=datax.folder, text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT).stdout
    assert merged == "\n经DataX智能分析,该任务最可能的错误原因是:\ncannot open absent.json: No such file or directory\n"
    assert "absent.json" in datax.command("absent.json").log


def test_template(datax):
    template = json.loads(datax.command("-r", "streamreader", "-w", "streamwriter").out)
    assert template["job"]["content"][0]["writer"]["name"] == "streamwriter"


def test_a_signal_reaches_the_job(datax):
    process = datax.spawn(datax.save(job(stream(10**9, "x"), QUIET, speed={"channel": 1, "record": 1000})))
    assert "1 task" in process.stderr.readline()
    process.terminate()
    assert datax.wait(process).code == 143


def test_a_job_at_a_url(datax):
    datax.save(job(stream(1, "fetched"), PRINT))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=datax.folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        found, absent = (datax.command(f"http://127.0.0.1:{server.server_port}/{name}", no_proxy="*")
                         for name in ["job.json", "absent.json"])
        server.shutdown()
    assert found.code == 0 and found.out.startswith("fetched\n")
    assert absent.code == 1 and "cannot download the job" in absent.log


def test_counts_dirty_and_filtered_rows_as_datax_does(datax):
    drop = [{"name": "dx_filter", "parameter": {"columnIndex": 0, "paras": ["=", "2"]}}]
    document = job(datax.from_file(b"1\n2\nx\n4\n", "long"), QUIET, transformer=drop, errorLimit={"record": 1})
    counts = dict(re.findall(r"(\S+总数) +: +(\d+)", datax.command(datax.save(document)).out))
    assert counts == {"读出记录总数": "3", "读写失败总数": "1", "Transformer成功记录总数": "3",
                      "Transformer失败记录总数": "0", "Transformer过滤记录总数": "1"}
