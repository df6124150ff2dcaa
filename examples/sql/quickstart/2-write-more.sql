-- Flink SQL: 500 more events, after the first ones were materialized.
CREATE TEMPORARY TABLE more_ids (id BIGINT) WITH (
  'connector' = 'datagen',
  'fields.id.kind' = 'sequence',
  'fields.id.start' = '10001',
  'fields.id.end' = '10500',
  'number-of-rows' = '500'
);

INSERT INTO quickstart.events
SELECT id, 'customer-' || CAST(id % 100 AS STRING), CAST(id % 40 + 0.99 AS DECIMAL(8, 2)), NOW()
FROM more_ids;
