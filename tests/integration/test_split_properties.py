"""Any split of any key column yields each row once. DATAX_SEED picks other rows and channel counts."""

import json
import os
import random

import pytest
from support.datax import job

SEED = os.environ.get("DATAX_SEED", "0")
ROWS = 400


def quoted(*texts):
    return ["'" + text.replace("'", "''") + "'" for text in texts]


def integers(bits, signed=True):
    low, high = (-2 ** (bits - 1), 2 ** (bits - 1) - 1) if signed else (0, 2 ** bits - 1)
    return quoted(*map(str, [low, low + 1, low + 2, 0, 1, 2, 9, 10, high // 2, high - 2, high - 1, high]))


# Neighbours that collations order differently or take for equal, and characters that need escapes.
WORDS = quoted("", " ", "a", "A", "a ", "a\t", "á", "Ä", "ae", "b", "B", "ß", "ss", "Z", "z", "_", "%", "'", '"', "\\",
               "a\\", "\\'", "10", "9", "007", "1e3", "-", "a-b", "ab", "a\nb", "${x}", "?", "é" * 40, "é" * 39 + "e")
WIDE_WORDS = WORDS + quoted("雪", "中", "啊", "😀", "😁", "\uffee")
DOUBLES = quoted("-1.7976931348623157e308", "-1", "-5e-324", "-0", "0", "5e-324", "0.1", "0.3", "0.30000000000000004",
                 "0.3000000000000001", "9007199254740992", "9007199254740994", "1.7976931348623157e308")
FLOATS = quoted("-3.4e38", "-0.1", "0", "1e-37", "0.1", "0.10000001", "0.7", "1.0000001", "1.0000002", "3e38")
SPECIALS = quoted("NaN", "Infinity", "-Infinity")
DECIMALS = quoted("-" + "9" * 35, "-1.5", "0", "0." + "0" * 29 + "1", "1", "1.0", "1." + "0" * 29 + "1",
                  "1." + "0" * 29 + "2", "9" * 34 + "8", "9" * 35)
DATES = quoted("1000-01-01", "1582-10-10", "1969-12-31", "1970-01-01", "2024-02-29", "2024-03-01", "9999-12-31")
# With both passes of an hour that New York's clocks repeated.
MOMENTS = quoted("1970-01-02 00:00:00", "2023-11-05 05:15:00", "2023-11-05 05:45:00", "2023-11-05 06:15:00",
                 "2023-11-05 06:45:00", "2024-01-01 00:00:00", "2024-01-01 00:00:00.000001", "2038-01-19 03:14:07")
TIMES = quoted("00:00:00", "00:00:00.000001", "09:00:00", "10:00:00", "23:59:59.999999", "24:00:00")
HEX = ["", "00", "0000", "01", "27", "5c", "5c00", "61", "6120", "7f", "80", "c3", "fe", "ff", "ffff"]
BLOBS = [f"x'{digits}'" for digits in HEX]
UUIDS = quoted(*(f"{a * 8}-0000-1000-8000-{b * 12}" for a in "07f" for b in "08f"))
ENDS_OF_TIME = quoted("-infinity", "infinity", "4713-01-01 BC", "0001-12-31 BC")
ANY_CLASS = (["-9223372036854775808", "-1", "0", "0.5", "1", "1.0", "9", "10", "9007199254740993", "9007199254740992.0",
              "9223372036854775807", "9223372036854775808.0", "9e999", "-9e999", "0.1 + 0.2", "0.3", "5e-324",
              "CAST(x'61ff' AS TEXT)", "'a' || char(0) || 'b'"] + WIDE_WORDS + BLOBS)

POSTGRESQL = {
    "smallint": integers(16),
    "bigint": integers(64),
    "numeric": DECIMALS + SPECIALS,
    "real": FLOATS + SPECIALS,
    "double precision": DOUBLES + SPECIALS,
    "money": quoted("-92233720368547758.08", "-1", "0", "0.01", "1000", "92233720368547758.07"),
    "boolean": ["false", "true"],
    'text COLLATE "C"': WIDE_WORDS,
    'text COLLATE "en-x-icu"': WIDE_WORDS,
    "varchar(50) COLLATE caseless": WIDE_WORDS,
    "char(50)": WIDE_WORDS,
    "bytea": quoted(*("\\x" + digits for digits in HEX)),
    "date": DATES + ENDS_OF_TIME,
    "timestamp": MOMENTS + ENDS_OF_TIME,
    "timestamptz": MOMENTS + ENDS_OF_TIME,
    "time": TIMES,
    "timetz": quoted("00:00+14", "00:00-12", "12:00+00", "13:00+01", "11:00-01", "24:00-15"),
    "interval": quoted("-178000000 years", "-1 day +1 hour", "0", "24 hours", "1 day", "30 days", "1 month", "1 year"),
    "uuid": UUIDS,
    "inet": quoted("0.0.0.0/0", "9.0.0.1", "10.0.0.0/8", "10.0.0.1", "::1", "ffff::"),
    "varbit": quoted("", "0", "00", "01", "1", "10", "11"),
    "mood": quoted("sad", "ok", "happy", "10", "9"),
    "integer[]": quoted("{}", "{1}", "{1,NULL}", "{1,2}", "{NULL}", "{{1},{2}}", "{10}", "{9}"),
    "int4range": quoted("empty", "(,)", "[1,2)", "[1,10)", "[9,)", "[10,11)"),
    "jsonb": quoted("null", "1", "1.0", '"a"', "[]", "[1]", "{}", '{"a": "\'"}', "true"),
    "pair": quoted("(,)", "(1,)", "(,a)", "(1,a)", "(1,b)", "(2,a)"),
}
MYSQL = {
    "tinyint": integers(8),
    "bigint": integers(64),
    "bigint unsigned": integers(64, signed=False),
    "decimal(65, 30)": DECIMALS,
    "float": FLOATS,
    "double": DOUBLES,
    "bit(64)": [value.strip("'") for value in integers(64, signed=False)],
    "year": ["0", "1901", "1970", "1999", "2000", "2069", "2155"],
    "varchar(50) COLLATE utf8mb4_general_ci": WIDE_WORDS,
    "varchar(50) COLLATE utf8mb4_unicode_ci": WIDE_WORDS,
    "varchar(50) COLLATE utf8mb4_bin": WIDE_WORDS,
    "char(50) COLLATE latin1_german2_ci": WORDS,
    "varchar(50) COLLATE utf16_general_ci": WIDE_WORDS,
    "varchar(50) COLLATE gbk_chinese_ci": quoted("", "a", "A", "\\", "雪", "中", "啊", "乗", "做"),
    # These differ only past the bytes that a sort looks at.
    "text": WORDS + quoted(*("m" * 1100 + tail for tail in "zyxcba")),
    "varbinary(9)": BLOBS,
    "binary(3)": BLOBS,
    "blob": BLOBS,
    "date": DATES + quoted("0000-00-00", "2024-00-00", "2024-02-00"),
    "datetime(6)": MOMENTS + quoted("0000-00-00 00:00:00", "9999-12-31 23:59:59.999999"),
    "timestamp(6) NULL": MOMENTS + quoted("0000-00-00 00:00:00"),
    "time(6)": TIMES + quoted("-838:59:59", "-00:00:00.5", "100:00:00", "838:59:59"),
    "enum('sad', 'ok', 'happy', '10', '9')": quoted("sad", "ok", "happy", "10", "9"),
    "set('z', 'm', 'a')": quoted("", "z", "m", "a", "z,a", "z,m,a"),
}
ONLY_MARIADB = {"uuid": UUIDS, "inet6": quoted("::", "::1", "::ffff:9.0.0.1", "9::", "10::", "a::", "ffff::")}
SQLITE = {name: ANY_CLASS for name in
          ["", "INTEGER", "REAL", "NUMERIC", "TEXT", "BLOB", "COLLATE NOCASE", "TEXT COLLATE RTRIM"]}


def fill(database, chance, key_type, keys, before=""):
    """Each key at least once; the other rows crowd on a few keys, or have none."""
    crowded = chance.sample(keys, 2) + ["NULL"]
    share = chance.choice([0, 0.3, 0.6])
    column = keys + ["NULL"]
    column += [chance.choice(crowded if chance.random() < share else keys) for _ in range(ROWS - len(column))]
    chance.shuffle(column)
    values = ", ".join(f"({number}, {key})" for number, key in enumerate(column))
    database.sql(f"{before} CREATE TABLE src (id integer, k {key_type}); INSERT INTO src VALUES {values}")


def count_tasks(datax, reader, channels, expected):
    printer = {"name": "streamwriter", "parameter": {"path": str(datax.folder), "fileName": "ids"}}
    datax.run(job(reader, printer, channels), "--summary", "summary.json")
    assert sorted(map(int, (datax.folder / "ids").read_text().split())) == list(expected), f"{channels} channels"
    return json.loads((datax.folder / "summary.json").read_text())["totals"]["tasks_done"]


def check_split(datax, database, chance, with_where, table="src", key="k"):
    # An OR shows whether the ranges' conditions are kept apart from it.
    where = "id % 3 = 0 OR id % 3 = 1" if with_where else ""
    reader = database.reader(table, column=["id"], splitPk=key, where=where)
    expected = [number for number in range(ROWS) if not with_where or number % 3 < 2]
    # Mostly few, since each logs in.
    channels = round(2 * 20 ** chance.random() ** 1.5)
    assert count_tasks(datax, reader, channels, expected) > 1


def check_with_and_without_index(datax, database, chance, indexed="k"):
    with_where = chance.random() < 0.5
    check_split(datax, database, chance, with_where)
    database.sql(f"CREATE INDEX by_key ON src ({indexed})" + "; ANALYZE src" * (database.kind == "postgresql"))
    check_split(datax, database, chance, not with_where)


@pytest.fixture
def chance(request):
    return random.Random(SEED + request.node.name)


@pytest.fixture(scope="module")
def shared_pg(postgres_server):
    """A database for each type would take longer than the tests."""
    database = postgres_server.create_database()
    database.sql("""CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy', '10', '9'); CREATE TYPE pair AS (a integer, b text);
                    CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level1', deterministic = false)""")
    return database


@pytest.mark.parametrize("key_type", POSTGRESQL)
def test_postgresql(datax, shared_pg, chance, key_type):
    pg = shared_pg
    pg.sql(f"ALTER DATABASE {pg.name} RESET ALL; DROP TABLE IF EXISTS src")
    fill(pg, chance, key_type, POSTGRESQL[key_type])
    # Settings that would make a cut point read back as another value.
    settings = ["timezone = 'America/New_York'", "datestyle = 'SQL, DMY'", "extra_float_digits = -3",
                "intervalstyle = sql_standard", "standard_conforming_strings = off"]
    pg.sql("".join(f"ALTER DATABASE {pg.name} SET {setting};" for setting in chance.sample(settings, 4)))
    check_with_and_without_index(datax, pg, chance)


@pytest.mark.parametrize("key_type", MYSQL)
def test_mysql(datax, my, chance, key_type):
    fill(my, chance, key_type, MYSQL[key_type], "SET sql_mode = 'NO_BACKSLASH_ESCAPES';")
    check_with_and_without_index(datax, my, chance, "k(20)" if key_type in ("text", "blob") else "k")


@pytest.mark.parametrize("key_type", ONLY_MARIADB)
def test_mariadb(datax, mariadb, chance, key_type):
    fill(mariadb, chance, key_type, ONLY_MARIADB[key_type])
    check_with_and_without_index(datax, mariadb, chance)


@pytest.mark.parametrize("key_type", SQLITE)
def test_sqlite(datax, sqlite, chance, key_type):
    fill(sqlite, chance, key_type, SQLITE[key_type])
    check_with_and_without_index(datax, sqlite, chance, chance.choice(["k", "k DESC", "k COLLATE NOCASE"]))
    check_split(datax, sqlite, chance, False, key="k COLLATE NOCASE")
    check_split(datax, sqlite, chance, True, key="rowid")


@pytest.mark.parametrize("first, second", [("TEXT", "INTEGER"), ("INTEGER", "TEXT"), ("COLLATE NOCASE", "REAL")])
def test_a_sqlite_view_that_mixes_affinities(datax, sqlite, chance, first, second):
    fill(sqlite, chance, "", ANY_CLASS)
    sqlite.sql(f"""CREATE TABLE a (id, k {first}); INSERT INTO a SELECT * FROM src WHERE id % 2 = 0;
                   CREATE TABLE b (id, k {second}); INSERT INTO b SELECT * FROM src WHERE id % 2 = 1;
                   CREATE VIEW mixed AS SELECT * FROM a UNION ALL SELECT * FROM b""")
    for with_where in (False, True):
        check_split(datax, sqlite, chance, with_where, table="mixed")


@pytest.fixture(params=["pg", "sqlite"])
def database(request):
    return request.getfixturevalue(request.param)


def check_edge_cases(datax, database, chance):
    # Half of the keys lie close together, and the rest ever further apart.
    values = ", ".join(f"({i}, {i if i < ROWS // 2 else i ** 7}, 7, NULL)" for i in range(ROWS))
    database.sql("CREATE TABLE src (id integer, k bigint PRIMARY KEY, same integer, none integer); "
                 f"INSERT INTO src VALUES {values}")

    def tasks(channels, key, where="", expected=range(ROWS)):
        return count_tasks(datax, database.reader(column=["id"], splitPk=key, where=where), channels, expected)

    for channels in (2, 40):
        assert tasks(channels, "k") >= channels
    assert tasks(5, "id % 7 - k") >= 5
    tasks(8, "same")
    tasks(8, "none")
    tasks(8, "k", "id < 0", [])
    tasks(8, "k", "id < 3", range(3))


def test_skewed_constant_and_absent_keys(datax, database, chance):
    check_edge_cases(datax, database, chance)


def test_skewed_constant_and_absent_keys_in_mysql(datax, my, chance):
    check_edge_cases(datax, my, chance)
