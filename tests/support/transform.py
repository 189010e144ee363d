"""Jobs that pass made-up rows through transformers, and print them."""

from typing import Any

from support.datax import Json, job


def step(name: str, *paras: Any, index: int = 0) -> Json:
    return {"name": name, "parameter": {"columnIndex": index, "paras": list(paras)}}


def lua(code: str) -> Json:
    return {"name": "dx_lua", "parameter": {"code": code}}


def transforming(columns: list[tuple[str, Any]], *steps: Json, rows: int = 1, **setting: Any) -> Json:
    """`columns` are streamreader's types and values. A value of None is NULL."""
    nulls = [f"record[{index}] = nil;" for index, (_, value) in enumerate(columns) if value is None]
    entries = [{"type": kind, "value": value if value is not None else "2000-01-01" if kind == "date" else "0"}
               for kind, value in columns]
    reader = {"name": "streamreader", "parameter": {"sliceRecordCount": rows, "column": entries}}
    before = [lua("".join(nulls) + "return record")] if nulls else []
    writer = {"name": "streamwriter", "parameter": {"fieldDelimiter": "|"}}
    return job(reader, writer, transformer=before + list(steps), **setting)
