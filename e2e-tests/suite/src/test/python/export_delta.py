"""Reads each Delta table of a plan with delta-rs, into an Arrow file for check_records.py."""

import json
import sys
from pathlib import Path

import pyarrow
from deltalake import DeltaTable, QueryBuilder

QUERY = "SELECT _stream_partition, _stream_offset, _stream_key, id, note FROM t"

if __name__ == "__main__":
    for stream in json.loads(Path(sys.argv[1]).read_text()):
        table = DeltaTable(stream["deltaTable"], storage_options=stream["deltaOptions"])
        rows = pyarrow.table(QueryBuilder().register("t", table).execute(QUERY).read_all())
        with pyarrow.ipc.new_file(stream["deltaFile"], rows.schema) as out:
            out.write_table(rows)
