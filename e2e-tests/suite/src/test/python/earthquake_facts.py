"""Reads the earthquakes' table with PyIceberg, and prints the rows that the SQL queries give.

Arguments: the catalog's properties as JSON, in Java's spelling, and the table's name.
"""

import json
import sys
from urllib.parse import urlparse

from facts import print_facts
from pyiceberg.catalog import load_catalog

properties = json.loads(sys.argv[1])
name = sys.argv[2]
if properties["type"] == "jdbc":
    file = urlparse(properties["uri"].removeprefix("jdbc:sqlite:")).path
    properties = {"type": "sql", "uri": f"sqlite:///{file}"}
else:
    properties.pop("io-impl")
    properties["s3.region"] = properties["client.region"]

print_facts(name, load_catalog("lakestream", **properties).load_table(name).scan().to_arrow().to_pylist())
