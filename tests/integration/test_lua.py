import ctypes
import hashlib
import random
import signal

import pytest
from support.transform import lua, transforming

COLUMNS = [("long", 9007199254740993), ("string", "数据"), ("double", "1.10"), ("date", "2024-02-29 01:02:03.000004"),
           ("bool", True), ("bytes", "raw"), ("long", None)]
LINE = "9007199254740993|数据|1.10|2024-02-29 01:02:03.000004|true|raw|null"
COUNT = "n = (n or 0) + 1; "


def one_column(code, **setting):
    return transforming([("long", 0)], lua(code), **setting)


@pytest.mark.parametrize("code, expected", [
    ("", LINE),
    ("for i = 0, #record - 1 do record[i] = record[i] end", LINE),
    ("for i = 0, 6 do record[i] = math.type(record[i]) or type(record[i]) end",
     "integer|string|string|string|boolean|string|nil"),
    ("record:add(record[0] + 1); record:add(1 / 4); record:add(nil)", LINE + "|9007199254740994|0.25|null"),
    ("record:insert(0, false); record:remove(7)", "false|" + LINE.removesuffix("|null")),
    ("record:copy(2, 0); record:copy(6, #record)", f"1.10|{LINE}|raw"),
    ("record:add(md5(record[1])); record:add(sha1('a'))",
     f"{LINE}|{hashlib.md5('数据'.encode()).hexdigest()}|{hashlib.sha1(b'a').hexdigest()}"),
    ("local t = {3, 1}; table.insert(t, 1, 2); table.insert(t, 4); table.sort(t); table.remove(t, 1); "
     "table.sort(t, function(a, b) return a > b end); record:add(table.concat(table.move(t, 1, 2, 2), ('-'):rep(2)))",
     LINE + "|4--4--3"),
])
def test_scripts_read_and_change_rows(datax, code, expected):
    out = datax.run(transforming(COLUMNS, lua(code + " return record"), rows=9000)).out
    assert out.splitlines() == [expected] * 9000


def test_untouched_moved_and_rewritten_dates_stay_dates(datax):
    code = COUNT + "if n == 2 then record[0] = record[0]:gsub('^2024', '2028') end; record:copy(0, 1); return record"
    document = transforming([("date", "2024-02-29 00:00:00")], lua(code), rows=2)
    out = datax.run(document | {"common": {"column": {"datetimeFormat": "dd/MM/yyyy"}}}).out
    assert out == "29/02/2024|29/02/2024\n29/02/2028|29/02/2028\n"


def test_a_column_of_mixed_types_keeps_every_value(datax):
    code = COUNT + "if n == 2 then for i, v in ipairs{0.5, 7, 'x', 'never', 1, 2} do record[i - 1] = v end end " \
        "return record"
    assert datax.run(transforming(COLUMNS, lua(code), rows=3)).out == f"{LINE}\n0.5|7|x|never|1|2|null\n{LINE}\n"


def test_dropped_and_dirty_rows_leave_the_others(datax):
    code = COUNT + "record[0] = 'row ' .. n\nif n == 2 then return nil end\nassert(n ~= 3, 'no threes')\nreturn record"
    result = datax.run(one_column(code, rows=4, errorLimit={"record": 1}))
    assert result.out == "row 1\nrow 4\n"
    assert "stream row 3" in result.log and "code:3: no threes" in result.log


@pytest.mark.parametrize("code, mention", [
    ("\nreturn record +", "code is not valid Lua: code:2:"),
    ("\x1bLua", "not valid Lua"),
    (COUNT + "if n == 2 then record:add(1) end return record", "2 columns for stream row 2, and 1 for an earlier"),
    ("record:remove(0); return record", "no columns"),
    ("big = big or ('x'):rep(1e6); record[0] = big; return record", "256 MiB to one batch"),
])
def test_fatal_faults(datax, code, mention):
    assert datax.fails(one_column(code, rows=300, errorLimit={"percentage": 1}), mention).out == ""


@pytest.mark.parametrize("code, mention", [
    ("record[0] = 1", "must `return record` or `return nil`"),
    ("return {}", "must `return record` or `return nil`"),
    ("return record[1]", "there is no column 1"),
    ("record.add(1)", "with a colon"),
    ("record:getColumn(0)", 'has no "getColumn"'),
    ("record[0] = {}", "not table"),
    ("record[0] = ('é'):sub(1, 1)", "not valid UTF-8"),
    ("error({})", "raised a table"),
    ("string.find('a', '[a')", "malformed pattern"),
    ("while true do record:add(1) end", "at most 16384 columns"),
    ("local s = ('x'):rep(1e7); while true do record[0] = s end", "256 MiB in one row"),
    ("local s = 'x'; while true do s = s .. s end", "256 MiB of memory"),
    ("local function f() return 1 + f() end; f()", "stack overflow"),
    ("while true do end", "steps"),
    ("while true do pcall(pcall, function() while true do end end) end", "steps"),
    ("pcall(string.rep, '', 1 << 62); return record", "steps"),
    ("table.move({}, 1, 1 << 62, 1)", "steps"),
    ("local t = {}; for i = 60, 0, -1 do t[1 << i] = 1 end; while true do table.insert(t, 1, 1) end", "steps"),
    ("string.find(('a'):rep(99), ('.-'):rep(30) .. 'b')", "steps"),
    ("string.gsub(('a'):rep(40), ('a?'):rep(40) .. 'b', '')", "steps"),
    ("for _ in string.gmatch(('('):rep(1e6), '%b()') do end", "steps"),
    ("local a, b = ('x'):rep(1e7), ('x'):rep(1e7); while a == b do end", "more than 10 s"),
])
def test_faults_that_make_one_row_dirty(datax, code, mention):
    document = one_column(COUNT + f"if n == 2 then return record end\n{code}", rows=2, errorLimit={"record": 1})
    result = datax.run(document)
    assert result.out == "0\n" and mention in result.log


def test_a_script_can_only_compute(datax):
    code = "local names = {}; for name in pairs(_G) do names[#names + 1] = name end; table.sort(names); " \
        "record[0] = table.concat(names, ' '); record:add(('').dump); return record"
    assert datax.run(one_column(code)).out == "_G _VERSION assert error ipairs math md5 next pairs pcall select " \
        "sha1 string table tonumber tostring type utf8|null\n"


def test_a_running_script_can_be_cancelled(datax):
    code = COUNT + "while n > 1 do pcall(function() while true do end end) end; error('begun')"
    process = datax.start(one_column(code, rows=8000, errorLimit={"percentage": 1}))
    assert any("begun" in line for line in process.stderr)
    process.send_signal(signal.SIGTERM)
    assert datax.wait(process).code != 0


def run_in_stock_lua(code):
    library = ctypes.CDLL("liblua5.4.so.0")
    library.luaL_newstate.restype = ctypes.c_void_p
    library.lua_tolstring.restype = ctypes.c_char_p
    state = ctypes.c_void_p(library.luaL_newstate())
    library.luaL_openlibs(state)
    failed = library.luaL_loadstring(state, code.encode()) or library.lua_pcallk(state, 0, 1, 0, None, None)
    text = library.lua_tolstring(state, -1, None).decode()
    library.lua_close(state)
    assert not failed, text
    return text


def test_patterns_match_as_in_stock_lua(datax):
    pick = random.Random(1)
    singles = ["a", "b", ".", "%d", "%S", "%a", "%p", "%.", "[ab]", "[^a]", "[a-c%d]", "[]-]", "%(", " ", "%$"]

    def items():
        choices = [single + repeat for single in singles for repeat in ["", "", "*", "+", "-", "?"]]
        return "".join(pick.choices(choices + ["()", "%b()", "%f[%w]", "%f[^a]"] * 4, k=pick.randrange(3)))

    def case():
        middle = pick.choice([items(), f"({items()})", f"({items()}({items()}))%1"])
        pattern = pick.choice(["", "", "^"]) + items() + middle + items() + pick.choice(["", "", "$"])
        subject = "".join(pick.choices("aaabb1 ().-^]", k=pick.randrange(9)))
        return f'{{"{subject}", "{pattern}", {pick.randint(-9, 9)}}}'

    code = "local cases = {" + ",".join(case() for _ in range(3000)) + """}
        local lines = {}
        local function show(...)
          local all = {...}
          for i = 1, select('#', ...) do all[i] = type(all[i]) .. ' ' .. tostring(all[i]) end
          lines[#lines + 1] = table.concat(all, ',')
        end
        for _, case in ipairs(cases) do
          local s, p, n = table.unpack(case)
          show(s, p, s:find(p)) show(s:find(p, n)) show(s:find(p, n, true)) show(s:match(p)) show(s:match(p, n))
          for a, b in s:gmatch(p, n) do show(a, b) end
          show(s:gsub(p, '<%0%%%1>')) show(s:gsub(p, {a = 1, b = false}, n)) show(s:gsub(p, show))
        end
        local text = table.concat(lines, '\\n')
    """
    expected = run_in_stock_lua(code + "return text")
    assert datax.run(one_column(code + "record[0] = text; return record")).out.splitlines() == expected.splitlines()
