package io.spillway.support;

import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Scratch;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** For tests that need a JVM of their own: a small heap, a limit, or a library not yet loaded. */
public final class Child {
  private Child() {}

  /** {@code shell} is run first, in the shell that becomes the JVM. */
  public static long[] run(
      String shell, List<String> jvmOptions, Class<?> main, Object... arguments)
      throws IOException, InterruptedException {
    ChildJvm jvm = new ChildJvm();
    jvm.prefix.addAll(List.of("sh", "-c", shell + "\nexec \"$@\"", "sh"));
    jvm.jvmOptions.addAll(jvmOptions);
    try (Scratch scratch = new Scratch()) {
      jvm.jvmOptions.add(0, "-Djava.io.tmpdir=" + scratch.folder);
      return jvm.run(scratch.folder, main, Arrays.stream(arguments).map(String::valueOf).toList());
    }
  }
}
