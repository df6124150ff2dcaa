package dev.lakestream.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * The core and the simulation, loaded anew without one safeguard. The product has no such switch.
 */
final class Mutant extends ClassLoader {
  private final Map<String, ByteArrayOutputStream> edited = new HashMap<>();

  Mutant(Safeguard safeguard) {
    super(Mutant.class.getClassLoader());
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    List<JavaFileObject> sources = new ArrayList<>();
    safeguard.editedSources().forEach((file, text) -> sources.add(source(file, text)));
    try (JavaFileManager files = keepingClasses(compiler)) {
      if (!compiler.getTask(null, files, null, List.of("-proc:none"), null, sources).call()) {
        throw new IllegalStateException("The core does not compile without: " + safeguard);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As {@link Seeds#findFirstFailure}, for that many seeds of the safeguard's scenario. */
  static Optional<String> findFirstFailure(Safeguard safeguard, int count) {
    long[] seeds = safeguard.scenario().seeds().limit(count).toArray();
    try {
      Class<?> runner = new Mutant(safeguard).loadClass(Seeds.class.getName());
      Object failure = runner.getMethod("findFirstFailure", long[].class).invoke(null, seeds);
      return ((Optional<?>) failure).map(String::valueOf).map(Mutant::checkItPassesWith);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot run the core without: " + safeguard, e);
    }
  }

  /** A seed that fails anyway shows nothing about the safeguard. */
  private static String checkItPassesWith(String failure) {
    Simulation.Outcome control = Simulation.run(Long.parseLong(failure.split(" ", 2)[0]), null);
    if (control.failure() != null) {
      throw new IllegalStateException("With every safeguard in place: " + control);
    }
    return failure;
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith("dev.lakestream.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded == null ? findClass(name) : loaded;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream original = getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] bytes =
          edited.containsKey(name) ? edited.get(name).toByteArray() : original.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private static JavaFileObject source(String file, String text) {
    return new SimpleJavaFileObject(URI.create("edited:///" + file), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreErrors) {
        return text;
      }
    };
  }

  private JavaFileManager keepingClasses(JavaCompiler compiler) {
    return new ForwardingJavaFileManager<>(compiler.getStandardFileManager(null, null, UTF_8)) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(URI.create("edited:///" + name), kind) {
          @Override
          public OutputStream openOutputStream() {
            return edited.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }
}
