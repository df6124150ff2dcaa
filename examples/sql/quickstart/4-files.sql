-- Spark SQL: the data files of the Iceberg table.
SELECT file_path FROM iceberg.quickstart.events.files;
