-- Flink SQL: a stream, and its first 10,000 events.
CREATE DATABASE IF NOT EXISTS quickstart;

CREATE TABLE quickstart.events (
  id         BIGINT,
  customer   STRING,
  amount     DECIMAL(8, 2),
  created_at TIMESTAMP_LTZ(3)
) WITH ('partitions' = '2', 'key.fields' = 'customer');

CREATE TEMPORARY TABLE first_ids (id BIGINT) WITH (
  'connector' = 'datagen',
  'rows-per-second' = '1000000',
  'fields.id.kind' = 'sequence',
  'fields.id.start' = '1',
  'fields.id.end' = '10000',
  'number-of-rows' = '10000'
);

INSERT INTO quickstart.events
SELECT id, 'customer-' || CAST(id % 100 AS STRING), CAST(id % 40 + 0.99 AS DECIMAL(8, 2)), NOW()
FROM first_ids;
