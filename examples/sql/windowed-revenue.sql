-- A streaming pipeline: orders, then each shop's revenue for each minute of event time.
--   ./lakestream flink-sql examples/sql/windowed-revenue.sql
CREATE DATABASE IF NOT EXISTS sales;

CREATE TABLE IF NOT EXISTS sales.orders (
  shop STRING,
  amount DECIMAL(10, 2),
  ordered_at TIMESTAMP(3),
  WATERMARK FOR ordered_at AS ordered_at - INTERVAL '30' SECOND
) WITH ('key.fields' = 'shop', 'scan.watermark.idle-timeout' = '1 min');

-- With a primary key, running the pipeline again replaces each minute's row.
CREATE TABLE IF NOT EXISTS sales.revenue (
  shop STRING,
  minute_start TIMESTAMP(3),
  total DECIMAL(38, 2),
  PRIMARY KEY (shop, minute_start) NOT ENFORCED
);

INSERT INTO sales.orders VALUES
  ('north', 10.00, TIMESTAMP '2026-01-31 10:00:05'),
  ('south', 2.50, TIMESTAMP '2026-01-31 10:00:20'),
  ('north', 4.25, TIMESTAMP '2026-01-31 10:01:10'),
  ('north', 5.00, TIMESTAMP '2026-01-31 10:00:55');

SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '10 s';

-- Without the hint, this runs for ever and writes each minute as its watermark passes.
INSERT INTO sales.revenue
SELECT shop, window_start, SUM(amount)
FROM TUMBLE(
  (SELECT * FROM sales.orders /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */),
  DESCRIPTOR(ordered_at), INTERVAL '1' MINUTE)
GROUP BY shop, window_start, window_end;

SET 'execution.runtime-mode' = 'batch';

SELECT * FROM sales.revenue ORDER BY minute_start, shop;
