import re
import signal
from datetime import datetime

import pytest
from support.database import wait_until
from support.datax import job, stream


def reader(count, *columns):
    return {"name": "streamreader", "parameter": {"sliceRecordCount": count, "column": list(columns)}}


def writer(**parameters):
    return {"name": "streamwriter", "parameter": parameters}


def draw(datax, kind, ends):
    return datax.run(job(reader(2000, {"type": kind, "random": ends}), writer())).out.splitlines()


def test_constants_of_every_type(datax):
    columns = [{"value": "hello，DataX"}, {"type": "LONG", "value": 19890604}, {"type": "bool", "value": True},
               {"type": "double", "value": "0.12345678901234567890"}, {"type": "bytes", "value": "abc"},
               {"type": "date", "value": "1989-06-04 01:02:03"}, {"value": ""},
               {"type": "date", "value": "04/06/1989", "dateFormat": "dd/MM/yyyy"},
               {"type": "long", "value": "7", "random": "1,3"}]
    line = "hello，DataX\t19890604\ttrue\t0.12345678901234567890\tabc\t1989-06-04 01:02:03\t\t1989-06-04 00:00:00\t7\n"
    assert datax.run(job(reader("2", *columns), writer(encoding="UTF-8"))).out == line * 2


def test_each_channel_prints_its_rows_as_whole_lines(datax):
    out = datax.run(job(stream(300, "a" * 5000, "b"), writer(fieldDelimiter="<>"), channel=7)).out
    assert out.splitlines() == ["a" * 5000 + "<>b"] * 2100


def test_print_false_discards_rows(datax):
    assert datax.run(job(stream(5, "x"), writer(print=False))).out == ""


def test_random_values_cover_their_range(datax):
    assert set(draw(datax, "long", "-1, 2")) == {"-1", "0", "1", "2"}
    assert {int(float(value)) for value in draw(datax, "double", "3,5")} == {3, 4, 5}
    strings = draw(datax, "string", "0,9")
    assert {len(value) for value in strings} == set(range(10))
    assert re.fullmatch("[0-9A-Za-z]+", "".join(strings)) and len(set("".join(strings))) == 62
    dates = draw(datax, "date", "2020-02-29 23:59:59, 2020-03-01 00:00:00")
    assert set(map(datetime.fromisoformat, dates)) == {datetime(2020, 2, 29, 23, 59, 59), datetime(2020, 3, 1)}


@pytest.mark.parametrize("ends, low, high", [("0,5", 2000, 2000), ("5,0", 0, 0), ("3,3", 800, 1200), ("9,1", 80, 320)])
def test_random_bools_follow_their_ratio(datax, ends, low, high):
    assert low <= draw(datax, "bool", ends).count("true") <= high


@pytest.mark.parametrize("column, mention", [
    ({"type": "int", "value": 1}, "column[0].type"),
    ({"type": "long"}, "needs a `value` or a `random`"),
    ({"type": "long", "value": "1.9"}, "must be a long"),
    ({"type": "date", "value": "2023-02-31 00:00:00"}, "not a date"),
    ({"type": "long", "random": "5"}, "two values"),
    ({"type": "long", "random": "5,1"}, "lower end first"),
    ({"type": "string", "random": "0,9999999999"}, "whole numbers from 0 to"),
])
def test_bad_columns_are_refused(datax, column, mention):
    assert datax.fails(job(reader(1, column), writer()), mention).out == ""


def test_a_file_is_replaced_by_the_rows_of_every_task(datax):
    to_file = writer(path="new/folder", fileName="rows", print=False)
    datax.run(job(stream(9, "old"), to_file))
    assert datax.run(job(stream(2, "new"), to_file, channel=3)).out == ""
    assert (datax.folder / "new/folder/rows").read_text() == "new\n" * 6


def test_a_pause_can_be_cancelled(datax):
    rows = datax.folder / "rows"
    process = datax.start(job(stream(9, "x"), writer(path=".", fileName="rows", recordNumBeforeSleep=4, sleepTime=999)))
    wait_until(lambda: rows.exists() and rows.read_text())
    process.send_signal(signal.SIGTERM)
    assert datax.wait(process).code != 0
    assert rows.read_text() == "x\n" * 4


def test_a_job_whose_output_nobody_reads_can_be_cancelled(datax):
    process = datax.start(job(stream(10**9, "x" * 100), writer(), channel=2))
    process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    process.wait(timeout=120)
    assert datax.wait(process).code != 0
