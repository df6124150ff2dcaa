package dev.lakestream.internal.log;

import static dev.lakestream.api.LakestreamException.Kind.CORRUPT;

import dev.lakestream.internal.parquet.ParquetFooters;
import dev.lakestream.internal.parquet.ParquetObject;
import dev.lakestream.internal.store.Manifests;
import dev.lakestream.internal.store.ObjectStore;
import dev.lakestream.internal.store.SelfChecking;
import dev.lakestream.internal.store.Signed;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Where and when a WAL object entered a log. Compacted files keep these in their footers, for reads
 * as of a time, and because a second copy may still arrive after the first has left the index.
 *
 * @param location empty once no second copy can arrive
 */
public record Append(String location, long baseOffset, long createdMillis) {
  private static final String FOOTER_KEY = "lakestream.appends";

  /** Each number is the difference from the one before it, which compresses to a byte or two. */
  private record Footer(
      List<String> locations, @Signed List<Long> offsetSteps, @Signed List<Long> millisSteps)
      implements SelfChecking {
    @Override
    public void checkStored() {
      SelfChecking.require(
          offsetSteps.size() == locations.size() && millisSteps.size() == locations.size(),
          "its lists differ in length");
    }
  }

  public static Append of(IndexRecord record) {
    return new Append(record.location(), record.baseOffset(), record.createdMillis());
  }

  /** Stands for whatever entered the log from that offset on, and has no file any more. */
  static Append deletedFrom(long offset) {
    return new Append("", offset, 0);
  }

  public Append withoutLocation() {
    return new Append("", baseOffset, createdMillis);
  }

  public static Map<String, String> toFooter(List<Append> appends) {
    Footer footer = new Footer(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Append before = new Append("", 0, 0);
    for (Append append : appends) {
      footer.locations().add(append.location());
      footer.offsetSteps().add(append.baseOffset() - before.baseOffset());
      footer.millisSteps().add(append.createdMillis() - before.createdMillis());
      before = append;
    }
    return Map.of(FOOTER_KEY, Base64.getEncoder().encodeToString(Manifests.toBytes(footer)));
  }

  public static List<Append> fetchAll(ObjectStore objects, CompactedRange range) {
    if (range.files().isEmpty()) {
      return List.of();
    }
    ParquetObject file = range.files().get(0);
    String text = Objects.toString(ParquetFooters.metadata(objects, file).get(FOOTER_KEY), "");
    String source = "the footer of " + objects.uri(file.key());
    Footer footer;
    try {
      footer = Manifests.parse(Base64.getDecoder().decode(text), Footer.class, source);
    } catch (IllegalArgumentException e) {
      throw CORRUPT.error(e, "Cannot read %s: it is damaged. Restore it from a backup.", source);
    }
    List<Append> appends = new ArrayList<>();
    long offset = 0;
    long millis = 0;
    for (int i = 0; i < footer.locations().size(); i++) {
      offset += footer.offsetSteps().get(i);
      millis += footer.millisSteps().get(i);
      appends.add(new Append(footer.locations().get(i), offset, millis));
    }
    return appends;
  }
}
