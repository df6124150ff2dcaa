"""Prints the facts of Iceberg tables in the clouds' emulators, as PyIceberg reads them.

Arguments: a table's name, then for each cloud a label and the catalog's properties as JSON.
"""

import json
import sys
from urllib.parse import urlparse

from facts import print_facts
from pyarrow.fs import AzureFileSystem
from pyiceberg.catalog import load_catalog
from pyiceberg.io.pyarrow import PyArrowFileIO


class ContainerFileIO(PyArrowFileIO):
    """PyIceberg hands Arrow container@host/path, where Arrow takes container/path."""

    @staticmethod
    def parse_location(location, properties=None):
        uri = urlparse(location)
        return uri.scheme, uri.netloc, uri.netloc.split("@")[0] + uri.path

    def _initialize_azure_fs(self):
        """PyIceberg's own does the same, but needs a package that it does not depend on."""
        options = {key: value for key, value in self.properties.items() if key.startswith("adls.")}
        return AzureFileSystem(**{key[5:].replace("-", "_"): value for key, value in options.items()})


if __name__ == "__main__":
    for label, properties in zip(sys.argv[2::2], sys.argv[3::2]):
        file_io = {"py-io-impl": "cloud_iceberg_facts.ContainerFileIO"}
        table = load_catalog("lakestream", **json.loads(properties), **file_io).load_table(sys.argv[1])
        print_facts(label, table.scan().to_arrow().to_pylist())
