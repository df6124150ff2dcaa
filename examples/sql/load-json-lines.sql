-- Loads a JSON Lines file into a stream. From the project's folder it runs as it is:
--
--   ./lakestream flink-sql examples/sql/load-json-lines.sql
--
-- For your own file, copy this script and change the columns and the path.

-- Fields that are not named here are left out. Nothing is read until the INSERT.
-- This table is Flink's own. It rounds a decimal to its column's scale, so declare enough digits,
-- and for times such as 2026-01-31T10:00:00Z add 'json.timestamp-format.standard' = 'ISO-8601'.
CREATE TEMPORARY TABLE input_file (
  id       BIGINT,
  customer ROW<name STRING, country STRING>,
  amount   DECIMAL(12, 2),
  tags     ARRAY<STRING>
) WITH (
  'connector' = 'filesystem',
  'format' = 'json',
  'path' = 'examples/sql/orders.jsonl'  -- a file or a folder; .gz files are unpacked
);

CREATE DATABASE IF NOT EXISTS shop;

-- A stream with the file's columns. Each run appends to it.
CREATE TABLE IF NOT EXISTS shop.orders WITH ('partitions' = '4') LIKE input_file (EXCLUDING ALL);

INSERT INTO shop.orders SELECT * FROM input_file;

SELECT count(*) AS records FROM shop.orders;
