package dev.lakestream.internal.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Checks the sizes that a whole file states, before it goes to Parquet's own reader, which would
 * allocate them. No checksum covers them in a file that has no {@link Seal}.
 */
public final class ParquetSizes {
  private ParquetSizes() {}

  /** Throws a runtime exception or an IOException if one is impossible. */
  public static void check(byte[] file) throws IOException {
    int footerEnd = file.length - FileTail.TRAILER_BYTES;
    int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(footerEnd);
    ThriftSizes.check(ByteBuffer.wrap(file, footerEnd - length, length));
    for (RowGroup group :
        Util.readFileMetaData(new ByteArrayInputStream(file, footerEnd - length, length))
            .getRow_groups()) {
      for (ColumnChunk chunk : group.getColumns()) {
        checkPages(file, chunk.getMeta_data());
      }
    }
  }

  private static void checkPages(byte[] file, ColumnMetaData chunk) throws IOException {
    long dictionary = chunk.getDictionary_page_offset();
    long data = chunk.getData_page_offset();
    long start = dictionary > 0 && dictionary < data ? dictionary : data;
    long size = chunk.getTotal_compressed_size();
    Damage.require(
        start >= 0 && size >= 0 && size <= file.length - start, "a column lies outside it");
    ByteArrayInputStream pages = new ByteArrayInputStream(file, (int) start, (int) size);
    while (pages.available() > 0) {
      ThriftSizes.check(
          ByteBuffer.wrap(file, (int) (start + size) - pages.available(), pages.available()));
      PageHeader page = Util.readPageHeader(pages);
      int plain = page.getUncompressed_page_size();
      Damage.require(
          plain <= chunk.getTotal_uncompressed_size()
              && (!page.isSetDictionary_page_header()
                  || page.getDictionary_page_header().getNum_values() <= plain),
          "a page claims an impossible size");
      pages.skipNBytes(page.getCompressed_page_size());
    }
  }
}
