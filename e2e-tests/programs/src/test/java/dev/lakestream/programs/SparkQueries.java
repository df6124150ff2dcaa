package dev.lakestream.programs;

import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs each argument as a query and prints its rows. */
public final class SparkQueries {
  public static void main(String[] queries) {
    SparkSession spark = SparkSession.builder().getOrCreate();
    try {
      for (String query : queries) {
        for (Row row : spark.sql(query).collectAsList()) {
          System.out.println(row.mkString(","));
        }
      }
    } finally {
      spark.stop();
    }
  }
}
