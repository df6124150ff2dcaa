-- Topics: orders(3) shop.payments(4)
CREATE TABLE orders (
  id BIGINT, customer STRING, amount DECIMAL(10, 2), tags ARRAY<STRING>, address ROW<city STRING, zip INT>,
  written TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
  headers MAP<STRING, BYTES> METADATA,
  source STRING METADATA FROM 'topic' VIRTUAL,
  part INT METADATA FROM 'partition' VIRTUAL,
  place BIGINT METADATA FROM 'offset' VIRTUAL,
  stamped_by STRING METADATA FROM 'timestamp-type' VIRTUAL,
  WATERMARK FOR written AS written - INTERVAL '1' MINUTE
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'orders',
  'key.format' = 'raw', 'key.fields' = 'customer', 'value.format' = 'json',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE payments (
  k_id INT, k_region STRING, paid DOUBLE, paid_on DATE, note STRING,
  part INT METADATA FROM 'partition' VIRTUAL
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'shop.payments',
  'key.format' = 'csv', 'key.csv.field-delimiter' = '|', 'key.fields' = 'k_region;k_id', 'key.fields-prefix' = 'k_',
  'value.format' = 'avro', 'value.fields-include' = 'EXCEPT_KEY',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE TABLE stored (
  k BYTES, v BYTES, source STRING METADATA FROM 'topic' VIRTUAL, place BIGINT METADATA FROM 'offset' VIRTUAL
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'orders;shop.payments',
  'key.format' = 'raw', 'key.fields' = 'k', 'value.format' = 'raw', 'value.fields-include' = 'EXCEPT_KEY',
  'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'
);

CREATE VIEW numbers AS SELECT n FROM UNNEST(ARRAY[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]) AS t(n);

EXECUTE STATEMENT SET BEGIN
INSERT INTO orders
SELECT n, 'é-' || CAST(MOD(n, 5) AS STRING), CAST(n * 1.25 AS DECIMAL(10, 2)), ARRAY['a', NULLIF(CAST(n AS STRING), '3')],
  ROW(IF(n > 6, 'Oslo', 'Lima'), NULLIF(n, 4)), TO_TIMESTAMP_LTZ(1700000000000 + n * 2500, 3),
  MAP['trace', CAST(CAST(n AS STRING) AS BYTES)]
FROM numbers;
INSERT INTO payments
SELECT n, IF(n > 4, 'north', 'so,uth'), CAST(n AS DOUBLE) / 3, DATE '2024-02-29', NULLIF('"' || CAST(n AS STRING), '"7') FROM numbers;
END;

SELECT * FROM orders;

SELECT * FROM payments;

SELECT * FROM stored;

SELECT address.city, id FROM orders WHERE part <> 1 AND place >= 1 AND written > TO_TIMESTAMP_LTZ(1700000010000, 3);

SELECT window_start, COUNT(*), SUM(amount)
FROM TUMBLE(TABLE orders, DESCRIPTOR(written), INTERVAL '10' SECONDS) GROUP BY window_start, window_end;
