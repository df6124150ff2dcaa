"""Reads the earthquakes' table with PyIceberg, and prints the rows that the SQL queries give.

Arguments: the catalog's properties as JSON, in Java's spelling, and the table's name.
"""

import json
import sys
from collections import Counter
from urllib.parse import urlparse

from pyiceberg.catalog import load_catalog

properties = json.loads(sys.argv[1])
name = sys.argv[2]
if properties["type"] == "jdbc":
    file = urlparse(properties["uri"].removeprefix("jdbc:sqlite:")).path
    properties = {"type": "sql", "uri": f"sqlite:///{file}"}
else:
    properties.pop("io-impl")
    properties["s3.region"] = properties["client.region"]

rows = load_catalog("lakestream", **properties).load_table(name).scan().to_arrow().to_pylist()
quakes = [row["properties"] for row in rows]


def values(field):
    return [quake[field] for quake in quakes if quake[field] is not None]


totals = {
    "source": name,
    "ids": len({row["id"] for row in rows}),
    "sig": sum(values("sig")),
    "mag": sum(values("mag")),
    "least_mag": min(values("mag")),
    "greatest_mag": max(values("mag")),
    "felt": sum(values("felt")),
    "first_time": min(values("time")),
    "last_time": max(values("time")),
}
for field in ("alert", "felt", "nst", "rms"):
    totals[f"no_{field}"] = len(quakes) - len(values(field))
print(json.dumps(totals, default=float))

groups = Counter((quake["net"], quake["time"] // 86_400_000) for quake in quakes)
for (net, day), count in groups.items():
    print(json.dumps({"source": name, "net": net, "utc_day": day, "quakes": count}))
