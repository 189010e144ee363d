import hashlib

import pytest
from support.datax import job
from support.transform import lua, step, transforming


@pytest.mark.parametrize("kind, value, name, paras, expected", [
    ("string", "DataXefghl", "dx_substr", ["3", "5"], "aXefg"),
    ("string", "数据😀同步", "dx_substr", [1, 2], "据😀"),
    ("string", "abc", "dx_substr", [1, 2147483647], "bc"),
    ("string", "数据", "dx_substr", [2, 1], ""),
    ("string", None, "dx_substr", [5, 1], "null"),
    ("long", 19890604, "dx_substr", [0, 4], "1989"),
    ("date", "1989-06-04 01:02:03", "dx_substr", [0, 7], "1989-06"),
    ("string", "13800001111", "dx_replace", [3, 4, "****"], "138****1111"),
    ("string", "数据同步", "dx_replace", [1, 99, "😀"], "数😀"),
    ("string", "abc", "dx_replace", [3, 0, "d"], "abcd"),
    ("bytes", "abc", "dx_replace", [0, 1, ""], "bc"),
    ("string", None, "dx_replace", [0, 1, "x"], "null"),
    ("long", 42, "dx_pad", ["l", 5, "0"], "00042"),
    ("string", "数", "dx_pad", ["R", 4, "😀b"], "数😀b😀"),
    ("string", "数据同步", "dx_pad", ["l", 2, "*"], "数据"),
    ("string", "abc", "dx_pad", ["l", 0, "*"], ""),
    ("long", None, "dx_pad", ["r", 3, " "], "   "),
    ("string", "数据", "dx_digest", ["MD5", "toLowerCase"], hashlib.md5("数据".encode()).hexdigest()),
    ("long", 7, "dx_digest", ["sha1", "touppercase"], hashlib.sha1(b"7").hexdigest().upper()),
    ("bytes", "abc", "dx_digest", ["sha1", "toLowerCase"], hashlib.sha1(b"abc").hexdigest()),
    ("string", None, "dx_digest", ["md5", "toLowerCase"], hashlib.md5(b"").hexdigest()),
])
def test_text_steps(datax, kind, value, name, paras, expected):
    document = transforming([("long", 1), (kind, value)], step(name, *paras, index=1), rows=9000)
    assert datax.run(document).out == f"1|{expected}\n" * 9000


@pytest.mark.parametrize("kind, cell, value, order", [
    ("long", 9007199254740993, "9007199254740992", ">"),
    ("long", 2, "2.5", "<"),
    ("long", -9223372036854775808, "-1e30", ">"),
    ("long", 10, " 10.0 ", "="),
    ("double", "0.10000000000000000001", "0.1", ">"),
    ("double", "-1.5e2", "-149", "<"),
    ("double", "-0.0", "0", "="),
    ("double", "-Infinity", "-1e999", "<"),
    ("double", "NaN", "1", "unordered"),
    ("date", "1970-01-01 00:00:01", "1000", "="),
    ("date", "1970-01-01 00:00:01.000001", "1000", ">"),
    ("date", "2024-01-01 07:00:00+08:00", "2024-01-01T00:00:00Z", "<"),
    ("date", "2024-01-01 00:00:00", "2024-01-01", "="),
    ("date", "12:00:00", "11:59:59", ">"),
    ("string", "10", "9", "<"),
    ("string", "é", "z", ">"),
    ("bool", True, "true", "="),
])
def test_filter_compares_exactly(datax, kind, cell, value, order):
    for operator in ["<", "<=", ">", ">=", "=", "==", "!="]:
        matches = order != "=" if operator == "!=" else order in operator
        assert (datax.run(transforming([(kind, cell)], step("dx_filter", operator, value))).out == "") == matches


@pytest.mark.parametrize("kind, cell, operator, value, dropped", [
    ("long", None, "<", "1", False), ("long", None, "=", "1", False), ("long", None, "!=", "1", True),
    ("long", None, "=", "NULL", True), ("date", None, "!=", "null", False),
    ("long", 1, "=", "null", False), ("date", "2024-01-01", "!=", "null", True), ("string", "null", "=", "null", True),
    ("string", None, "like", ".*", False), ("string", None, "not like", ".*", True),
    ("string", "abc", "like", "b", False), ("string", "abc", "NOT LIKE", "a.c", False),
    ("long", 123, "like", r"\d{3}", True),
    ("string", "数据😀", "like", r"[\u4e00-\u9fa5]+\uD83D\uDE00", True),
    ("string", "a\rb", "like", "a.b", False), ("string", "a\rb", "like", "(?s)a.b", True),
    ("string", "\r\r", "like", "(?s:.).", False), ("string", "a\v b", "like", r"\S\s[\s.][^\s]", True),
    ("string", "[.&&", "like", r"(?<first>\Q[.\E)[.&]&", True),
    ("string", "a" * 100, "like", "(a*)*b", False),
])
def test_filter_on_nulls_and_patterns(datax, kind, cell, operator, value, dropped):
    assert (datax.run(transforming([(kind, cell)], step("dx_filter", operator, value))).out == "") == dropped


def test_filter_compares_floats_as_they_print_and_keeps_types(datax):
    steps = [lua("n = (n or 0) + 1; record[0] = n / 10; return record"), step("dx_filter", "=", "0.1"),
             step("dx_filter", "like", r"0\.2"), lua("record:add(math.type(record[0])); return record")]
    assert datax.run(transforming([("long", 0)], *steps, rows=3)).out == "0.3|float\n"


def test_milliseconds_meet_wall_clocks_in_the_jobs_zone(datax):
    document = transforming([("date", "1970-01-01 08:00:00")], step("dx_filter", "=", "0"))
    assert datax.run(document).out != ""
    assert datax.run(document | {"common": {"column": {"timeZone": "GMT+8"}}}).out == ""


@pytest.mark.parametrize("transformer, mention", [
    (step("dx_substr", 1), "must list 2 values (start, length)"),
    (step("dx_substr", -1, 1), "paras[0] must be a whole number"),
    (step("dx_substr", 0, 1, index=1), "columnIndex is 1"),
    (step("dx_replace", 0, "x", "y"), "paras[1] must be a whole number"),
    (step("dx_pad", "c", 5, "0"), "one of l, r"),
    (step("dx_pad", "l", 5, ""), "must not be empty"),
    (step("dx_pad", "l", 2000000000, "0"), "from 0 to 8192"),
    (step("dx_digest", "sha256", "toLowerCase"), "one of md5, sha1"),
    (step("dx_filter", "<>", "1"), "one of like"),
    (step("dx_filter", "=", ""), "must not be empty"),
    (step("dx_filter", "<", "null"), "only with = or !="),
    (step("dx_filter", "<", "abc"), "must be a number"),
    *[(step("dx_filter", "like", pattern), "RE2") for pattern in
      ["(", r"(a)\1", "a(?=b)", "(?<!a)b", "a*+", "(?>a)", "[a-z&&[^b]]", "[[:alpha:]]", r"\v", "(?U)a", r"\uD83D"]],
])
def test_bad_parameters_are_refused_before_the_target_is_touched(datax, transformer, mention):
    document = transforming([("long", 1)], transformer)
    document["job"]["content"][0]["writer"]["parameter"] |= {"path": ".", "fileName": "rows"}
    datax.fails(document, mention)
    assert not (datax.folder / "rows").exists()


@pytest.mark.parametrize("transformer", [step("dx_substr", 2, 9), step("dx_replace", 2, 0, "")])
def test_a_start_past_the_end_makes_only_that_row_dirty(datax, transformer):
    steps = [lua('n = (n or 0) + 1; record[0] = ("é"):rep(n % 3); record[1] = n; return record'), transformer]
    result = datax.run(transforming([("string", "x"), ("long", 0)], *steps, rows=6, errorLimit={"record": 4}))
    assert [line.split("|")[1] for line in result.out.splitlines()] == ["2", "5"]
    assert "stream row 3, column 0" in result.log


def test_a_batch_cannot_grow_without_bound(datax):
    datax.fails(transforming([("string", "x")], step("dx_replace", 0, 0, "y" * 100000), rows=9000), "256 MiB")


def test_steps_run_in_order_between_files(datax):
    steps = [step("dx_filter", "<", "2"), step("dx_substr", 1, 3, index=1), step("dx_pad", "l", 5, "*", index=1),
             lua("record[0] = record[0] * 10; return record")]
    reader = datax.from_file("1,dropped\n2,数据同步工具\n3,\n4,ab\n".encode(), "long string")
    result = datax.run(job(reader, datax.to_file(), transformer=steps, errorLimit={"record": 1}))
    assert datax.written().decode() == "20,**据同步\n40,****b\n"
    assert "input.csv line 3" in result.log
