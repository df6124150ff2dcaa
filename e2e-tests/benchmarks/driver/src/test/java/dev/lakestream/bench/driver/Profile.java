package dev.lakestream.bench.driver;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** Where a JFR recording's samples fell. */
final class Profile {
  private static final int SHOWN = 15;

  private Profile() {}

  static List<String> topFrames(Path file) throws IOException {
    List<RecordedEvent> events = RecordingFile.readAllEvents(file);
    List<List<String>> java = stacks(events, "jdk.ExecutionSample");
    List<String> lines = new ArrayList<>(List.of("Profile " + file));
    add(lines, "Java, by top frame", java, frame -> true);
    add(
        lines,
        "Java, by Lakestream's nearest frame",
        java,
        frame ->
            frame.startsWith("dev.lakestream.") && !frame.startsWith("dev.lakestream.shaded."));
    // A thread that waits on a socket or pipe is in native code too.
    List<List<String>> busy =
        stacks(events, "jdk.NativeMethodSample").stream()
            .filter(
                stack ->
                    stack.stream()
                        .limit(1)
                        .noneMatch(
                            frame -> frame.matches("(?i).*(poll|accept|wait|FileInputStream).*")))
            .toList();
    add(lines, "Native code, such as LZ4 and zstd, sampled apart", busy, frame -> true);
    return lines;
  }

  private static List<List<String>> stacks(List<RecordedEvent> events, String type) {
    return events.stream()
        .filter(
            event -> event.getEventType().getName().equals(type) && event.getStackTrace() != null)
        .map(event -> event.getStackTrace().getFrames().stream().map(Profile::name).toList())
        .toList();
  }

  private static String name(RecordedFrame frame) {
    return frame.getMethod().getType().getName() + "." + frame.getMethod().getName();
  }

  private static void add(
      List<String> lines, String title, List<List<String>> stacks, Predicate<String> wanted) {
    lines.add("  " + title + " (" + stacks.size() + " samples)");
    stacks.stream()
        .collect(
            groupingBy(
                stack -> stack.stream().filter(wanted).findFirst().orElse("none"), counting()))
        .entrySet()
        .stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(SHOWN)
        .forEach(
            frame ->
                lines.add(
                    String.format(
                        Locale.ROOT,
                        "  %5.1f%%  %s",
                        100.0 * frame.getValue() / stacks.size(),
                        frame.getKey())));
  }
}
