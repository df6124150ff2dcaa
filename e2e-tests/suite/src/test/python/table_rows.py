"""Prints a table's rows as JSON Lines, in the spelling of the SQL runners.

Arguments: `iceberg CATALOG_FILE NAME`, or `delta FOLDER CONDITION`. Each needs its own library.
`vacuumed-delta` vacuums the table first, with no retention and in both of delta-rs's modes.
"""

import json
import sys
from datetime import datetime
from typing import Any

import pyarrow


def read_iceberg(catalog_file: str, name: str) -> pyarrow.Table:
    from pyiceberg.catalog import load_catalog

    catalog = load_catalog("lakestream", type="sql", uri=f"sqlite:///{catalog_file}")
    return catalog.load_table(name).scan().to_arrow()


def read_delta(folder: str, condition: str) -> pyarrow.Table:
    from deltalake import DeltaTable, QueryBuilder

    query = QueryBuilder().register("t", DeltaTable(folder))
    return pyarrow.table(query.execute(f"SELECT * FROM t WHERE {condition}").read_all())


def read_vacuumed_delta(folder: str, condition: str) -> pyarrow.Table:
    from deltalake import DeltaTable

    for full in (False, True):
        DeltaTable(folder).vacuum(0, dry_run=False, enforce_retention_duration=False, full=full)
    return read_delta(folder, condition)


def plain(value: Any) -> str:
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, datetime) else str(value)


if __name__ == "__main__":
    readers = {"iceberg": read_iceberg, "delta": read_delta, "vacuumed-delta": read_vacuumed_delta}
    read = readers[sys.argv[1]]
    for row in read(*sys.argv[2:]).to_pylist(maps_as_pydicts="strict"):
        print(json.dumps(row, default=plain))
