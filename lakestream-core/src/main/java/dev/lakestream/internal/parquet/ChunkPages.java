package dev.lakestream.internal.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/** Takes a fetched column chunk apart into pages, and decompresses each when it is asked for. */
final class ChunkPages {
  /** At best, a zstd block of four bytes repeats one byte 128 Ki times. */
  private static final long MAX_RATIO = 32 << 10;

  private final ColumnDescriptor column;
  private final ColumnChunkMetaData chunk;
  private final PageCompression codec;
  private final ByteBuffer bytes;
  private long entriesLeft;
  private @Nullable Values dictionary;

  /** Encoded values. Their array never changes, so that vectors may point into it. */
  record Values(Encoding encoding, int mostCount, ByteBuffer bytes) {}

  /** Each of its entries has two levels, and those that are not null have a value. */
  record Page(int entries, HybridRuns repetitions, HybridRuns definitions, Values values) {}

  ChunkPages(ColumnDescriptor column, ColumnChunkMetaData chunk, ByteBuffer bytes) {
    this.codec = PageCompression.of(chunk.getCodec());
    this.column = column;
    this.chunk = chunk;
    this.bytes = bytes.slice();
    this.entriesLeft = chunk.getValueCount();
  }

  /** The entries of the pages that are still to come. */
  long entriesLeft() {
    return entriesLeft;
  }

  /** The dictionary of the pages that have been given. */
  @Nullable Values dictionary() {
    return dictionary;
  }

  /** The page with the entry that is this far ahead. Those before it are not decompressed. */
  Page next(long entriesAhead) {
    long leftAtEntry = entriesLeft - entriesAhead;
    Damage.require(leftAtEntry > 0, "a column has fewer values than its row group has rows");
    while (true) {
      PageHeader header = readHeader();
      ByteBuffer stored = take(bytes, header.getCompressed_page_size());
      Damage.require(
          !header.isSetCrc() || header.getCrc() == Seal.checksum(stored), "a page fails its CRC");
      if (header.getType() == PageType.DICTIONARY_PAGE) {
        Damage.require(dictionary == null, "a column has two dictionaries");
        dictionary =
            new Values(
                Encoding.PLAIN,
                header.getDictionary_page_header().getNum_values(),
                decompress(stored, header.getUncompressed_page_size()));
      } else if (header.getType() != PageType.INDEX_PAGE) {
        boolean first = header.getType() == PageType.DATA_PAGE;
        int entries =
            first
                ? header.getData_page_header().getNum_values()
                : header.getData_page_header_v2().getNum_values();
        Damage.require(entries >= 0 && entries <= entriesLeft, "a page has too many values");
        entriesLeft -= entries;
        if (entriesLeft < leftAtEntry) {
          return first ? firstVersion(header, stored) : secondVersion(header, stored);
        }
      }
    }
  }

  private PageHeader readHeader() {
    ThriftSizes.check(bytes);
    ByteBufferInputStream in = ByteBufferInputStream.wrap(bytes.slice());
    try {
      PageHeader header = Util.readPageHeader(in);
      take(bytes, (int) in.position());
      return header;
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private Page firstVersion(PageHeader header, ByteBuffer stored) {
    DataPageHeader page = header.getData_page_header();
    ByteBuffer body = decompress(stored, header.getUncompressed_page_size());
    return new Page(
        page.getNum_values(),
        sizedLevels(body, page.getRepetition_level_encoding(), column.getMaxRepetitionLevel()),
        sizedLevels(body, page.getDefinition_level_encoding(), column.getMaxDefinitionLevel()),
        new Values(Encoding.valueOf(page.getEncoding().name()), page.getNum_values(), body));
  }

  /** Its levels are never compressed, and its header has their lengths. */
  private Page secondVersion(PageHeader header, ByteBuffer stored) {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    ByteBuffer repetitions = take(stored, page.getRepetition_levels_byte_length());
    ByteBuffer definitions = take(stored, page.getDefinition_levels_byte_length());
    ByteBuffer body =
        page.isIs_compressed()
            ? decompress(stored, header.getUncompressed_page_size() - stored.position())
            : stored;
    return new Page(
        page.getNum_values(),
        levels(repetitions, column.getMaxRepetitionLevel()),
        levels(definitions, column.getMaxDefinitionLevel()),
        new Values(Encoding.valueOf(page.getEncoding().name()), page.getNum_values(), body));
  }

  private static HybridRuns sizedLevels(
      ByteBuffer body, org.apache.parquet.format.Encoding encoding, int maxLevel) {
    Damage.require(
        maxLevel == 0 || encoding == org.apache.parquet.format.Encoding.RLE,
        "a page's levels are not run-length encoded");
    int length = maxLevel == 0 ? 0 : take(body, Integer.BYTES).getInt();
    return levels(take(body, length), maxLevel);
  }

  private static HybridRuns levels(ByteBuffer bytes, int maxLevel) {
    return new HybridRuns(bytes, BytesUtils.getWidthFromMaxInt(maxLevel));
  }

  private ByteBuffer decompress(ByteBuffer stored, int size) {
    if (codec == PageCompression.UNCOMPRESSED) {
      return stored;
    }
    int length = stored.remaining();
    Damage.require(
        size >= 0 && size <= chunk.getTotalUncompressedSize() && size <= MAX_RATIO * length,
        "a page claims an impossible size");
    byte[] page = new byte[size];
    int start = stored.arrayOffset() + stored.position();
    try {
      Damage.require(
          codec.decompress(stored.array(), start, length, page) == size,
          "a page is not of the size that it claims");
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return ByteBuffer.wrap(page);
  }

  /** Passes over bytes, and gives them. */
  private static ByteBuffer take(ByteBuffer from, int length) {
    Damage.require(length >= 0 && length <= from.remaining(), "a page is cut short");
    ByteBuffer taken = from.slice(from.position(), length).order(ByteOrder.LITTLE_ENDIAN);
    from.position(from.position() + length);
    return taken;
  }
}
