package dev.lakestream.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** Holds the public API to what has been released. -Dapi.update=true adds to the baseline. */
class ApiIT {
  private static final Path BASELINE = Path.of("src", "test", "frozen", "api.txt");
  private static final String IMPLEMENTED_BY_USERS =
      ".*\\.(LakestreamPartitioner|MessageSerializationSchema|RecordDeserializer|StreamSelector|Materializer|Target): .*";

  @Test
  void nothingThatWasReleasedIsGoneOrChanged() throws IOException {
    Set<String> released = new TreeSet<>(Files.readAllLines(BASELINE));
    Set<String> present = new TreeSet<>(PublicApi.signatures());
    present.addAll(PublicApi.names());

    assertThat(present).noneMatch(line -> line.contains(".internal."));
    assertThat(breaks(released, present)).as("changes that break users' programs").isEmpty();
    if (Boolean.getBoolean("api.update")) {
      Files.write(BASELINE, present);
    } else {
      assertThat(present)
          .as("New API is a promise. If it is meant, run this with -Dapi.update=true")
          .isSubsetOf(released);
    }
  }

  @Test
  void aRemovalAndANewDutyOfImplementersAreBreaks() {
    String target = "a.Target: public interface a.Target";
    String duty = "a.Target: public abstract void more()";

    assertThat(
            breaks(
                Set.of(target, "name: gone"),
                Set.of(
                    target,
                    duty,
                    "a.Target: public default void optional()",
                    "a.Log: public abstract void ours()")))
        .containsExactly("name: gone", duty);
  }

  private static List<String> breaks(Set<String> released, Set<String> present) {
    List<String> breaks = new ArrayList<>(released);
    breaks.removeAll(present);
    for (String line : present) {
      String type = line.substring(0, line.indexOf(' '));
      if (!released.contains(line)
          && line.matches(IMPLEMENTED_BY_USERS)
          && line.contains(" abstract ")
          && released.stream().anyMatch(old -> old.startsWith(type))) {
        breaks.add(line);
      }
    }
    return breaks;
  }

  @Test
  void allOfItIsDocumented() throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    List<String> bare = new ArrayList<>();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
      var sources = files.getJavaFileObjectsFromPaths(PublicApi.files("src/main/java", ".java"));
      JavacTask task = (JavacTask) compiler.getTask(null, files, null, null, null, sources);
      for (CompilationUnitTree unit : task.parse()) {
        for (Tree type : unit.getTypeDecls()) {
          findBare(Trees.instance(task), new TreePath(new TreePath(unit), type), bare);
        }
      }
    }
    assertThat(bare).as("public, with no Javadoc").isEmpty();
  }

  private static void findBare(Trees trees, TreePath path, List<String> bare) {
    Tree tree = path.getLeaf();
    ModifiersTree modifiers =
        tree instanceof ClassTree type
            ? type.getModifiers()
            : tree instanceof MethodTree method
                ? method.getModifiers()
                : ((VariableTree) tree).getModifiers();
    boolean inInterface = path.getParentPath().getLeaf().getKind() == Tree.Kind.INTERFACE;
    if ((!inInterface && !modifiers.getFlags().contains(Modifier.PUBLIC))
        || modifiers.toString().contains("@Override")) {
      return;
    }
    if (trees.getDocComment(path) == null) {
      bare.add(
          path.getCompilationUnit().getSourceFile().getName()
              + ": "
              + tree.toString().strip().lines().findFirst().orElseThrow());
    }
    if (tree instanceof ClassTree type) {
      type.getMembers().forEach(member -> findBare(trees, new TreePath(path, member), bare));
    }
  }
}
