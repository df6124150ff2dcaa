"""Compares each view of some streams with the records that a fault run generated.

The argument is the plan, a JSON file. This prints a line for each view, and exits with 1 if any is
wrong. What was generated is worked out here again, from the number of ids alone.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv
from pyiceberg.catalog import load_catalog

LANES = 12
VALUE = r'^\{"id":(?P<id>\d+),"note":"(?P<note>\w*)"\}$'
TABLE_COLUMNS = ("_stream_partition", "_stream_offset", "_stream_key", "id", "note")


@dataclass
class View:
    """Records by partition, each partition's in the order of its reader."""

    partitions: np.ndarray
    offsets: np.ndarray
    ids: np.ndarray
    altered: np.ndarray


def kafka_partition(key: bytes, partitions: int) -> int:
    """Kafka's murmur2, for a key of fewer than four bytes."""
    multiplier, mask = 0x5BD1E995, 0xFFFFFFFF
    state = (0x9747B28C ^ len(key) ^ int.from_bytes(key, "little")) * multiplier & mask
    state = (state ^ state >> 13) * multiplier & mask
    return ((state ^ state >> 15) & 0x7FFFFFFF) % partitions


def text(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def differs(column: pa.ChunkedArray, expected: Any) -> np.ndarray:
    return pc.not_equal(column.cast(pa.string()).fill_null(""), expected).to_numpy()


def view_of(rows: pa.Table, keyed: bool, sort_by_offset: bool) -> View:
    partitions, offsets, keys, ids, notes = (rows[name] for name in TABLE_COLUMNS)
    partitions, offsets = partitions.to_numpy(), offsets.to_numpy()
    ids = ids.cast(pa.int64()).fill_null(-1).to_numpy()
    altered = differs(notes, pc.binary_join_element_wise("n", text(ids * 7919 % 10007), ""))
    altered |= differs(keys, text(ids % LANES) if keyed else "")
    order = np.lexsort((offsets, partitions) if sort_by_offset else (partitions,))
    return View(partitions[order], offsets[order], ids[order], altered[order])


def read_dump(file: str) -> pa.Table:
    """A line of the file has a record's partition, offset, key and value."""
    types = dict(zip(TABLE_COLUMNS, (pa.int32(), pa.int64(), pa.string()))) | {"value": pa.string()}
    rows = csv.read_csv(
        file,
        csv.ReadOptions(column_names=list(types)),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=types),
    )
    fields = pc.extract_regex(rows["value"], VALUE)
    for name in ("id", "note"):
        rows = rows.append_column(name, pc.struct_field(fields, name))
    return rows


def views(stream: dict[str, Any]) -> Iterator[tuple[str, View]]:
    keyed = stream["keyed"]
    for name, file in stream["dumps"].items():
        yield name, view_of(read_dump(file), keyed, sort_by_offset=False)
    table = load_catalog("lakestream", **stream["icebergCatalog"]).load_table(stream["name"])
    yield "iceberg", view_of(table.scan(selected_fields=TABLE_COLUMNS).to_arrow(), keyed, True)
    yield "delta", view_of(pa.ipc.open_file(stream["deltaFile"]).read_all(), keyed, True)


def out_of_order(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where a value is below the one before it in its group."""
    order = np.argsort(groups, kind="stable")
    falls = (np.diff(groups[order]) == 0) & (np.diff(values[order]) < 0)
    return order[1:][falls]


def faults_of(view: View, stream: dict[str, Any]) -> Iterator[tuple[str, np.ndarray]]:
    """Each way of being wrong, with the ids that show it."""
    ids, lanes = view.ids, view.ids % LANES
    generated = (ids >= 0) & (ids < stream["count"])
    copies = np.bincount(ids[generated], minlength=stream["count"])
    yield "lost", np.flatnonzero(copies == 0)
    yield "doubled", np.flatnonzero(copies > 1)
    yield "reordered", ids[out_of_order(view.partitions * LANES + lanes, ids)]
    yield "invented", ids[~generated]
    yield "altered", ids[view.altered]
    stalls = (np.diff(view.partitions) == 0) & (np.diff(view.offsets) <= 0)
    yield "at an offset that does not rise", ids[1:][stalls]
    if stream["keyed"]:
        homes = [kafka_partition(b"%d" % lane, stream["partitions"]) for lane in range(LANES)]
        yield "in a wrong partition", ids[np.array(homes)[lanes] != view.partitions]


def same_order(one: View, other: View) -> bool:
    return np.array_equal(one.partitions, other.partitions) and np.array_equal(one.ids, other.ids)


def check(plan: list[dict[str, Any]]) -> bool:
    passed = True
    first_views: dict[str, View] = {}
    for stream in plan:
        for name, view in views(stream):
            problems = [
                f"{len(ids):,} {what}, from id {ids[0]} to {ids[-1]}"
                for what, ids in faults_of(view, stream)
                if len(ids)
            ]
            first = first_views.setdefault(stream["name"], view)
            if not (same_order(view, first) and np.array_equal(view.offsets, first.offsets)):
                problems.append("not what the stream's reader returns")
            if stream["copyOf"] and not same_order(view, first_views[stream["copyOf"]]):
                problems.append(f"not in the order of {stream['copyOf']}")
            verdict = "WRONG: " + "; ".join(problems) if problems else "right"
            print(f"{stream['name']}, {name}: {len(view.ids):,} records, {verdict}", flush=True)
            passed = passed and not problems
    return passed


if __name__ == "__main__":
    sys.exit(0 if check(json.loads(Path(sys.argv[1]).read_text())) else 1)
