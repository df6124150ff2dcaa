-- Topics: shop.clicks(2)
CREATE TABLE clicks (
  id INT, page STRING,
  written TIMESTAMP_LTZ(3) METADATA FROM 'timestamp',
  part INT METADATA FROM 'partition' VIRTUAL,
  place BIGINT METADATA FROM 'offset' VIRTUAL
) WITH (
  'connector' = 'kafka', 'properties.bootstrap.servers' = 'broker:9092', 'topic' = 'shop.clicks',
  'key.format' = 'json', 'key.fields' = 'id', 'format' = 'csv',
  'properties.group.id' = 'readers', 'properties.auto.offset.reset' = 'earliest', 'scan.bounded.mode' = 'latest-offset'
);

-- Timestamps are out of order, so a start by time also takes earlier ones that follow it.
INSERT INTO clicks
SELECT n, 'page' || CAST(n AS STRING), TO_TIMESTAMP_LTZ(1700000000000 + 1000 * IF(MOD(n, 4) = 0, n - 6, n), 3)
FROM UNNEST(ARRAY[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]) AS t(n);

SELECT 'group', * FROM clicks
UNION ALL
SELECT 'from a time', * FROM clicks /*+ OPTIONS('scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1700000007000') */
UNION ALL
SELECT 'after every record', * FROM clicks /*+ OPTIONS('scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '1700000099000') */
UNION ALL
SELECT 'from offsets', * FROM clicks /*+ OPTIONS('scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:2;partition:1,offset:5') */
UNION ALL
SELECT 'from one offset', * FROM clicks /*+ OPTIONS('scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:1,offset:3') */
UNION ALL
SELECT 'from the end', * FROM clicks /*+ OPTIONS('scan.startup.mode' = 'latest-offset') */
UNION ALL
SELECT 'to a time', * FROM clicks /*+ OPTIONS('scan.bounded.mode' = 'timestamp', 'scan.bounded.timestamp-millis' = '1700000009000') */
UNION ALL
SELECT 'to offsets', * FROM clicks /*+ OPTIONS('scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = 'partition:0,offset:3;partition:1,offset:1') */;
