import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest
from support.database import wait_until
from support.datax import ROOT, job, stream
from support.sqlite import SqliteDatabase

LENIENT = {"record": 1000}
MIXED = """(1), (2.5), ('text'), (x'00ff'), (NULL), (''), (x''), ('007'), (3.0), (9223372036854775807), (0.1 + 0.2),
           (-9223372036854775808), (9e999), (-9e999), (1e300), ('a' || char(0) || 'b'), ('雪😀'), (' '), ('NaN'), (4)"""


@pytest.fixture
def source(tmp_path):
    return SqliteDatabase(tmp_path / "source.db")


def numbers(count):
    return f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"


def rows(database, query):
    """With each value's class, since Python takes 3 and 3.0 for equal."""
    with closing(sqlite3.connect(database.path)) as connection:
        return [[(type(value), value) for value in row] for row in connection.execute(query)]


@contextmanager
def locked(database, mode="EXCLUSIVE"):
    with closing(sqlite3.connect(database.path, isolation_level=None)) as connection:
        connection.execute(f"BEGIN {mode}")
        yield connection


def await_line(process, text):
    assert any(text in line for line in process.stderr)


def dirty_rows(datax, reader, writer, **common):
    datax.run(job(reader, writer, errorLimit=LENIENT) | {"common": {"column": common}}, "--dirty-rows", "dirty.json")
    path = datax.folder / "dirty.json"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def load(datax, database, lines, **parameters):
    """Returns the numbers of the dirty lines."""
    reader = datax.from_file("\n".join(lines).encode(), nullFormat="NULL")
    return sorted(row["position"] for row in dirty_rows(datax, reader, database.writer(**parameters)))


def test_the_quick_start_can_be_run_twice(datax):
    shutil.copytree(ROOT / "examples", datax.folder / "examples")
    (datax.folder / "build").mkdir()
    for _ in range(2):
        assert datax.command("run", "examples/quickstart.json").code == 0
    products = SqliteDatabase(datax.folder / "build/quickstart.db").sql("SELECT * FROM products")
    assert len(products) == 6
    assert products[2] == '3|Monitor stand, 27"|furniture|64|0|2024-02-28'
    assert products[5] == "6|Brass bookend|furniture|NULL|0|2024-05-07"


@pytest.mark.parametrize("same_file", [False, True])
def test_a_copy_keeps_each_value_and_its_class(datax, sqlite, source, same_file):
    source = sqlite if same_file else source
    types = ["", "INTEGER", "REAL", "NUMERIC", "TEXT", "BLOB", "DATE", "BOOLEAN", "UUID"]
    columns = ", ".join(f"c{i} {name}" for i, name in enumerate(types))
    source.sql(f"CREATE TABLE src ({columns}); "
               f"INSERT INTO src SELECT {', '.join(['column1'] * len(types))} FROM (VALUES {MIXED})")
    sqlite.sql(f"CREATE TABLE dst ({columns}); CREATE TABLE bare ({', '.join(f'c{i}' for i in range(len(types)))})")
    for table in ("dst", "bare"):
        datax.run(job(source.reader(), sqlite.writer(table)))
        assert rows(sqlite, f"SELECT * FROM {table}") == rows(source, "SELECT * FROM src")


def test_integers_and_reals_of_one_column_keep_their_classes(datax, sqlite, source):
    source.sql(f"CREATE TABLE src (v NUMERIC); {numbers(30000)} INSERT INTO src SELECT i / 7.0 FROM n; "
               "INSERT INTO src VALUES (NULL), (9007199254740993), (1e19), (9e999), (-9223372036854775808.0)")
    sqlite.sql("CREATE TABLE dst (v)")
    datax.run(job(source.reader(), sqlite.writer()))
    assert rows(sqlite, "SELECT * FROM dst") == rows(source, "SELECT * FROM src")


def test_another_affinity_converts_exactly_or_not_at_all(datax, sqlite, source):
    source.sql("CREATE TABLE src (a, b, c); INSERT INTO src VALUES (0.1 + 0.2, 3, '12'), (1, 9007199254740993, 1), "
               "(1, 1, '0.12345678901234567890'), (1, 1, '1e999999')")
    sqlite.sql("CREATE TABLE dst (a TEXT, b REAL, c INTEGER)")
    dirty = dirty_rows(datax, source.reader(), sqlite.writer())
    assert sorted((row["position"], row["column"]) for row in dirty) == [(2, "b"), (3, "c"), (4, "c")]
    assert sqlite.sql("SELECT quote(a), quote(b), quote(c) FROM dst") == ["'0.30000000000000004'|3.0|12"]


@pytest.mark.parametrize("declared, stored, dirty", [
    ("INTEGER", {"007": "7", "2.0": "2", '""': "NULL"}, ["1.9", "abc", "9223372036854775808"]),
    ("REAL", {"0.1": "0.1", "3": "3.0", "-Infinity": "-Inf"}, ["NaN", "9007199254740993", "1e999", "x"]),
    ("DECIMAL(30, 2)", {"1.50": "1.5", "9007199254740993.00": "9007199254740993", "1e20": "1.0e+20"},
     ["12345678901234567.89", "18446744073709551615", "NaN", "1e-999"]),
    ("BOOLEAN", {"true": "1", "0": "0"}, ["2"]),
    ("DATE", {"2024/2/29": "'2024-02-29'", "20240301": "'2024-03-01'"}, ["2023-02-29", "2024-01-01 10:00"]),
    ("DATETIME", {"2024-02-29T01:02:03.456": "'2024-02-29 01:02:03.456'"}, ["noon"]),
    ("TIMESTAMPTZ", {"2024-01-01 08:00+08": "'2024-01-01 00:00:00+00:00'", "infinity": "'infinity'",
                     "0044-03-15 12:00Z BC": "'0044-03-15 12:00:00+00:00 BC'"}, ["12:00"]),
    ("TEXT", {"007": "'007'", '""': "''"}, []),
    ("", {"007": "'007'"}, []),
    ("BLOB", {"ab": "X'6162'", '""': "X''"}, []),
    ("STRING", {"7": "7", "0x1F": "'0x1F'", "1e": "'1e'", "inf": "'inf'"}, ["007", "1.50", " 7", "123e4567890"]),
    ("INTERVAL", {"1 day": "'1 day'"}, []),
])
def test_text_is_stored_as_the_declared_type_or_is_dirty(datax, sqlite, declared, stored, dirty):
    sqlite.sql(f"CREATE TABLE dst (v {declared})")
    assert load(datax, sqlite, [*dirty, *stored]) == list(range(1, len(dirty) + 1))
    assert sqlite.sql("SELECT quote(v) FROM dst") == list(stored.values())


def test_rounding_can_be_allowed(datax, sqlite):
    sqlite.sql("CREATE TABLE dst (a NUMERIC, b REAL, c)")
    reader = datax.from_file(b"0.12345678901234567890123," * 2 + b"0.12345678901234567890123", "double double double")
    assert dirty_rows(datax, reader, sqlite.writer(), allowRounding=True) == []
    assert [value for _, value in rows(sqlite, "SELECT * FROM dst")[0]] == [
        0.12345678901234568, 0.12345678901234568, "0.12345678901234567890123"]


def test_a_strict_table_takes_only_its_types(datax, sqlite, source):
    source.sql("CREATE TABLE src (a, b, c); INSERT INTO src VALUES ('1', 'x', '007'), ('one', 'x', 1), (2, x'ff', 2.0)")
    sqlite.sql("CREATE TABLE dst (a INT, b BLOB, c ANY) STRICT")
    assert [row["position"] for row in dirty_rows(datax, source.reader(), sqlite.writer())] == [2]
    assert sqlite.sql("SELECT a, quote(b), quote(c) FROM dst") == ["1|X'78'|'007'", "2|X'FF'|2.0"]


def test_text_that_is_not_utf8_is_dirty(datax, source):
    source.sql("CREATE TABLE src (id, v); INSERT INTO src VALUES (1, 'a'), (2, CAST(x'61ff' AS TEXT)), (3, 'c')")
    [dirty] = dirty_rows(datax, source.reader(), datax.to_file())
    assert (dirty["position"], dirty["column"]) == (2, "v") and "UTF-8" in dirty["reason"]
    assert datax.written() == b"1,a\n3,c\n"


def test_a_utf16_file_is_read_and_written(datax, sqlite, source):
    source.sql("PRAGMA encoding = 'UTF-16le'; CREATE TABLE src (v); INSERT INTO src VALUES ('雪😀'), ('a'), ('é')")
    sqlite.sql("PRAGMA encoding = 'UTF-16be'; CREATE TABLE dst (v)")
    datax.run(job(source.reader(splitPk="v"), sqlite.writer()))
    assert sqlite.sql("SELECT v FROM dst") == ["雪😀", "a", "é"]


def test_mistakes_are_named_before_anything_changes(datax, sqlite, source):
    source.sql("CREATE TABLE src (name); INSERT INTO src VALUES ('a')")
    sqlite.sql("CREATE TABLE dst (name); INSERT INTO dst VALUES ('old')")
    (datax.folder / "notes.db").write_text("not a database, but long enough to be taken for one " * 20)
    for reader, parameters, mention in [
        (source.reader(column=['"nmae"']), {}, "no such column: nmae"),
        (source.reader(where='"nmae" = 1'), {}, "no such column: nmae"),
        (source.reader(splitPk='"nmae"'), {}, "no such column: nmae"),
        (source.reader("scr"), {}, "no such table: scr"),
        (source.query("DELETE FROM src RETURNING name"), {}, "only reads"),
        (source.query("SELECT 1; SELECT 2"), {}, "one statement"),
        (SqliteDatabase(datax.folder / "notes.db").reader(), {}, "not a database"),
        (source.reader(), {"column": ['"nmae"']}, "no such column: nmae"),
        (source.reader(column=["1", "2"]), {"column": ["name", "NAME"]}, "twice"),
        (source.reader(), {"writeMode": "update"}, "unique index"),
    ]:
        datax.fails(job(reader, sqlite.writer(preSql=["DELETE FROM dst"], **parameters), channel=2), mention)
    assert sqlite.sql("SELECT * FROM dst") == ["old"] and source.sql("SELECT * FROM src") == ["a"]


@pytest.mark.parametrize("url, mention", [
    ("jdbc:sqlite::memory:", "must name a file"), ("jdbc:sqlite:", "must name a file"), ("a.db", "jdbc:sqlite:"),
    ("jdbc:sqlite:a.db?cipher=aes", "encrypted"), ("jdbc:sqlite:a.db?busy_timeout=soon", "busy_timeout"),
    ("jdbc:sqlite:no/a.db", "does not exist"), ("jdbc:sqlite:.", "is a folder")])
def test_a_url_that_cannot_work_is_refused(datax, sqlite, url, mention):
    sqlite.url = url
    datax.fails(job(stream(1, "a"), sqlite.writer(preSql=["CREATE TABLE dst (v)"])), mention)


def test_odd_names_and_generated_columns(datax):
    target = SqliteDatabase(datax.folder / "a b%.db")
    target.sql('CREATE TABLE "my ""t""" ("a.b", [order], twice AS ("order" || "order"))')
    target.url = f"jdbc:sqlite:file://{datax.folder}/a%20b%25.db?cache=shared"
    datax.run(job(stream(1, "x", "y"), target.writer('main."my ""t"""')))
    datax.run(job(stream(1, "z", "9"), target.writer('[my "t"]', column=["`order`", "rowid"])))
    assert target.sql('SELECT rowid, * FROM "my ""t"""') == ["1|x|y|yy", "9|NULL|z|zz"]


def test_a_file_is_created_only_when_something_is_written(datax, sqlite, source):
    writer = sqlite.writer(preSql=["CREATE TABLE dst (v)"], session=["PRAGMA synchronous = OFF"])
    assert datax.command("check", datax.save(job(stream(2, "a"), writer))).code == 0
    datax.fails(job(source.reader(), writer), "source.db does not exist")
    datax.fails(job(stream(2, "a"), sqlite.writer()), "no such table: dst", "test.db does not exist")
    assert not list(datax.folder.glob("*.db*"))
    datax.run(job(stream(2, "a"), writer))
    assert sqlite.sql("SELECT * FROM dst") == ["a", "a"]
    assert list(datax.folder.glob("*.db*")) == [sqlite.path]


def test_reading_leaves_a_wal_file_as_it_was(datax, source):
    source.sql("PRAGMA journal_mode = WAL; CREATE TABLE src (v); INSERT INTO src VALUES (1), (2), (3)")
    before = source.path.read_bytes()
    datax.run(job(source.reader(splitPk="v"), datax.to_file(), channel=3))
    assert list(datax.folder.glob("*.db*")) == [source.path] and source.path.read_bytes() == before


def test_statements_that_need_autocommit_run(datax, sqlite):
    datax.run(job(stream(1, "a"), sqlite.writer(preSql=["PRAGMA journal_mode = WAL", "CREATE TABLE dst (v)"],
                                                postSql=["VACUUM"])))
    assert sqlite.sql("PRAGMA journal_mode; SELECT * FROM dst") == ["wal", "a"]


@pytest.mark.parametrize("mode, dirty, result", [
    ("insert", [1, 3, 4, 5], ["1|old|kept", "2|b|NULL"]),
    ("insert ignore", [4, 5], ["1|old|kept", "2|b|NULL"]),
    ("replace", [4, 5], ["1|a|NULL", "2|c|NULL"]),
    ("update", [4, 5], ["1|a|kept", "2|c|NULL"]),
    ("update(id)", [4, 5], ["1|a|kept", "2|c|NULL"]),
])
@pytest.mark.parametrize("clause, trigger", [
    ("", False), ("ON CONFLICT ROLLBACK", False), ("ON CONFLICT ROLLBACK", True), ("ON CONFLICT IGNORE", True)])
def test_write_modes(datax, sqlite, mode, dirty, result, clause, trigger):
    sqlite.sql(f"CREATE TABLE dst (id INTEGER PRIMARY KEY {clause}, v NOT NULL {clause} DEFAULT 'default' "
               "CHECK (v <> 'bad'), other); INSERT INTO dst VALUES (1, 'old', 'kept');"
               + "CREATE TRIGGER t AFTER INSERT ON dst BEGIN SELECT 1; END" * trigger)
    assert load(datax, sqlite, ["1,a", "2,b", "2,c", "3,NULL", "4,bad"], column=["id", "v"], writeMode=mode) == dirty
    assert sqlite.sql("SELECT * FROM dst") == result


def test_refused_rows_are_found_among_many(datax, sqlite):
    sqlite.sql("CREATE TABLE dst (id INTEGER PRIMARY KEY CHECK (id % 997 <> 0), doc CHECK (json(doc) IS NOT NULL))")
    lines = [f"{i},{'{' if i == 5000 else i}" for i in range(1, 20001)]
    assert load(datax, sqlite, lines) == sorted([5000, *range(997, 20001, 997)])
    assert sqlite.sql("SELECT count(*) FROM dst") == ["19979"]


def test_triggers_keep_their_own_conflict_clauses_and_can_refuse_rows(datax, sqlite):
    sqlite.sql("""CREATE TABLE dst (v); CREATE TABLE seen (v UNIQUE);
                  CREATE TRIGGER t AFTER INSERT ON dst BEGIN
                    INSERT OR IGNORE INTO seen VALUES (new.v); SELECT RAISE(FAIL, 'no') WHERE new.v = 'bad'; END""")
    assert load(datax, sqlite, ["a", "a", "bad", "b"]) == [3]
    assert sqlite.sql("SELECT * FROM dst; SELECT * FROM seen") == ["a", "a", "b", "a", "b"]


def test_nothing_is_committed_after_a_trigger_rolls_back(datax, sqlite):
    sqlite.sql("CREATE TABLE dst (v); CREATE TRIGGER t BEFORE INSERT ON dst WHEN new.v = 'bad' "
               "BEGIN SELECT RAISE(ROLLBACK, 'not that one'); END")
    datax.fails(job(datax.from_file(b"a\nbad\nb\n"), sqlite.writer(), errorLimit=LENIENT),
                "not that one", "rolled back")
    assert sqlite.sql("SELECT * FROM dst") == []


@pytest.mark.parametrize("timing, options, dirty", [
    ("", "", [2]), ("DEFERRABLE INITIALLY DEFERRED", "", [2]), ("", "?foreign_keys=off", [])])
def test_a_row_without_its_parent_is_dirty(datax, sqlite, timing, options, dirty):
    sqlite.sql("CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1), (3); "
               f"CREATE TABLE dst (id INTEGER REFERENCES parent {timing})")
    sqlite.url += options
    assert load(datax, sqlite, ["1", "2", "3"]) == dirty
    assert sqlite.sql("SELECT count(*) FROM dst") == [str(3 - len(dirty))]


def test_a_row_may_come_before_its_parent_in_the_same_table(datax, sqlite):
    sqlite.sql("CREATE TABLE dst (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES dst)")
    # So many that a scan of the table for each would never end.
    assert load(datax, sqlite, [f"{i},300000" for i in range(1, 300001)]) == []
    assert sqlite.sql("SELECT count(*) FROM dst; PRAGMA index_list(dst)") == ["300000"]


def test_an_orphan_in_a_table_that_refers_to_itself_is_dirty(datax, sqlite):
    sqlite.sql("CREATE TABLE dst (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES dst)")
    assert load(datax, sqlite, [f"{i},{-1 if i == 700 else 1}" for i in range(1, 5001)]) == [700]
    assert sqlite.sql("SELECT count(*) FROM dst; PRAGMA index_list(dst)") == ["4999"]


@pytest.mark.parametrize("journal", ["DELETE", "WAL"])
def test_a_copy_within_one_file_may_be_larger_than_the_cache(datax, sqlite, journal):
    sqlite.sql(f"PRAGMA journal_mode = {journal}; CREATE TABLE src (id INTEGER PRIMARY KEY, v); "
               f"CREATE TABLE dst (id, v); {numbers(20000)} INSERT INTO src SELECT i, zeroblob(500) FROM n")
    sqlite.url += "?busy_timeout=2000"
    small_cache = ["PRAGMA cache_size = 20"]
    datax.run(job(sqlite.query("SELECT * FROM src"), sqlite.writer(session=small_cache)))
    assert sqlite.sql("SELECT count(*), count(DISTINCT id) FROM dst") == ["20000|20000"]
    shifted = sqlite.reader(column=["id + 20000", "v"], splitPk="id")
    datax.run(job(shifted, sqlite.writer("src", session=small_cache), 4))
    assert sqlite.sql("SELECT count(*), max(id) FROM src") == ["40000|40000"]


@pytest.mark.parametrize("definition", [
    "(id INTEGER PRIMARY KEY, v)", "(id, v)", "(id, rowid)", "(id, v, PRIMARY KEY (id DESC, v)) WITHOUT ROWID"])
def test_a_large_table_is_split_by_itself(datax, source, definition):
    source.sql(f"CREATE TABLE src {definition}; {numbers(12000)} INSERT INTO src SELECT i * i, zeroblob(500) FROM n")
    datax.run(job(source.reader(column=["id"]), datax.to_file(), channel=4))
    assert [len(path.read_bytes().split()) for path in datax.folder.glob("out/part*")] == [3000] * 4
    assert sorted(map(int, datax.written().split())) == [i * i for i in range(1, 12001)]


def test_a_vacuum_between_tasks_fails_the_job_rather_than_lose_rows(datax, source):
    source.sql(f"PRAGMA journal_mode = WAL; CREATE TABLE src (id, v); {numbers(24000)} "
               "INSERT INTO src SELECT i, zeroblob(500) FROM n; DELETE FROM src WHERE id % 2 = 0; "
               "CREATE TABLE first AS SELECT id FROM src")
    # Nobody reads the output yet, so both channels are stuck in their first tasks.
    reader = source.reader(column=["id", "printf('%.500c', 'x')"])
    reader["parameter"]["connection"][0]["table"] = ["first", "first", "src"]
    process = datax.start(job(reader, {"name": "streamwriter", "parameter": {}}, channel=2))
    process.stdout.read(1)
    source.sql("VACUUM")
    result = datax.wait(process)
    assert result.code == 1 and "may have moved" in result.log


@pytest.mark.parametrize("mode, options, logged", [
    ("IMMEDIATE", "", "waiting for a lock"), ("DEFERRED", "?busy_timeout=50", "is locked by another program")])
def test_another_writer_or_reader_is_waited_for(datax, sqlite, mode, options, logged):
    sqlite.sql("CREATE TABLE dst (v)")
    sqlite.url += options
    with locked(sqlite, mode) as other:
        other.execute("SELECT * FROM dst").fetchall()
        process = datax.start(job(stream(3, "a"), sqlite.writer(), errorLimit=LENIENT))
        await_line(process, logged)
    assert datax.wait(process).code == 0
    assert sqlite.sql("SELECT count(*) FROM dst") == ["3"]


def test_a_wait_and_an_endless_query_can_be_cancelled(datax, sqlite):
    sqlite.sql("CREATE TABLE dst (v)")
    sqlite.url += "?busy_timeout=3600000"
    with locked(sqlite):
        process = datax.start(job(stream(1, "a"), sqlite.writer()))
        await_line(process, "waiting for a lock")
        process.terminate()
        assert datax.wait(process).code != 0
    process = datax.start(job(sqlite.query(f"{numbers(10 ** 15)} SELECT max(i) FROM n"), sqlite.writer()))
    wait_until(sqlite.path.with_name("test.db-journal").exists)
    process.terminate()
    assert datax.wait(process).code != 0


def test_a_live_run_refuses_a_second_and_a_killed_one_is_resumed(datax, sqlite, source):
    source.sql(f"CREATE TABLE a (id); CREATE TABLE b (id); {numbers(20000)} INSERT INTO b SELECT i FROM n; "
               "INSERT INTO a VALUES (0)")
    sqlite.sql("PRAGMA journal_mode = WAL; CREATE TABLE dst (id)")
    copy = job(source.query("SELECT * FROM a", "SELECT * FROM b"), sqlite.writer())
    slow = job(source.query("SELECT * FROM a", "SELECT * FROM b"), sqlite.writer(), speed={"channel": 1, "record": 100})
    first = datax.start(slow)
    wait_until(lambda: sqlite.sql("SELECT count(*) FROM dst") == ["1"])
    first.send_signal(signal.SIGSTOP)
    second = datax.wait(datax.start(copy, XDG_STATE_HOME=str(datax.folder / "elsewhere")))
    first.kill()
    first.communicate()
    assert second.code == 1 and "right now" in second.log
    datax.run(copy, "--resume")
    assert sqlite.sql("SELECT count(*), count(DISTINCT id) FROM dst") == ["20001|20001"]
    assert sorted(name for name in os.listdir(datax.folder) if ".db" in name) == ["source.db", "test.db"]
