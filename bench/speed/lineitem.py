"""Seeded rows in the shape of TPC-H's lineitem table."""

COLUMNS = {
    "orderkey": "bigint", "partkey": "integer", "suppkey": "integer", "linenumber": "integer",
    "quantity": "decimal(15,2)", "extendedprice": "decimal(15,2)", "discount": "decimal(15,2)", "tax": "decimal(15,2)",
    "returnflag": "char(1)", "linestatus": "char(1)", "shipdate": "date", "commitdate": "date", "receiptdate": "date",
    "shipinstruct": "varchar(25)", "shipmode": "varchar(10)", "comment": "varchar(80)",
}
WORDS = "quick final deposits, pending requests sleep above the bold accounts; even packages nag along slyly regular " \
        "ideas, express foxes haggle across special pinto beans and silent theodolites wake among ironic platelets"


def create(table: str) -> str:
    columns = ", ".join(f"{name} {kind} not null" for name, kind in COLUMNS.items())
    return f"drop table if exists {table}; create table {table} ({columns}, primary key (orderkey, linenumber));"


def fill(rows: int) -> str:
    """PostgreSQL statements that fill `src`."""
    def below(limit: int) -> str:
        return f"floor(random() * {limit})::int"

    def one_of(choices: str) -> str:
        return f"('{{{choices}}}'::text[])[1 + {below(choices.count(',') + 1)}]"

    day = f"date '1992-01-01' + {below(2500)}"
    return f"""select setseed(0.42);
        insert into src select n / 4 + 1, {below(200_000)}, {below(10_000)}, n % 4 + 1, 1 + {below(50)},
          {below(10_000_000)} / 100.0, {below(11)} / 100.0, {below(9)} / 100.0, {one_of("A,N,R")}, {one_of("F,O")},
          {day}, {day}, {day}, {one_of("DELIVER IN PERSON,COLLECT COD,TAKE BACK RETURN,NONE")},
          {one_of("AIR,MAIL,SHIP,TRUCK,RAIL,REG AIR,FOB")}, trim(substr('{WORDS}', 1 + {below(130)}, 20 + {below(55)}))
        from generate_series(0, {rows - 1}) n;
        vacuum analyze src;"""


def digest(table: str) -> str:
    """A query that gives the same text in PostgreSQL and MySQL for the same rows."""
    def measure(name: str, kind: str) -> str:
        if kind == "date":
            return f"sum(extract(year from {name}) + extract(day from {name}))"
        return f"sum(length({name}) + ascii({name}))" if "char" in kind else f"sum({name})"

    return f"select count(*), {', '.join(measure(*column) for column in COLUMNS.items())} from {table}"


def reader_columns() -> list[dict[str, object]]:
    kinds = {"bigint": "long", "integer": "long", "decimal(15,2)": "double", "date": "date"}
    return [{"index": index, "type": kinds.get(kind, "string")} for index, kind in enumerate(COLUMNS.values())]
