"""Prints the facts of Delta tables in the clouds' emulators, as delta-rs reads them.

Arguments: for each cloud a label, the table's address and its storage options as JSON.
"""

import json
import sys

import pyarrow
from deltalake import DeltaTable, QueryBuilder
from facts import print_facts

for label, address, options in zip(sys.argv[1::3], sys.argv[2::3], sys.argv[3::3]):
    table = DeltaTable(address, storage_options=json.loads(options))
    rows = QueryBuilder().register("t", table).execute("SELECT id, properties FROM t").read_all()
    print_facts(label, pyarrow.table(rows).to_pylist())
