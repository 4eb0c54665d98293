package io.spillway.tool.harness;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a class in a fresh JVM, as YARN does for each task. */
public final class ChildJvm {
  private static final String RESULT_MARK = "RESULT ";

  public final List<String> jvmOptions = new ArrayList<>();

  /** A command that the JVM runs under, such as {@code taskset -c 0}. */
  public final List<String> prefix = new ArrayList<>();

  public long timeoutSeconds = TimeUnit.DAYS.toSeconds(1);

  /** The child ended without a result. */
  public static final class Failure extends IOException {
    private static final long serialVersionUID = 1;

    public final boolean timedOut;

    Failure(String message, boolean timedOut) {
      super(message);
      this.timedOut = timedOut;
    }
  }

  /** For the child to call. */
  public static void report(long... numbers) {
    StringBuilder line = new StringBuilder(RESULT_MARK);
    for (long number : numbers) {
      line.append(number).append(' ');
    }
    System.out.println(line);
  }

  /** The child's errors go to its output. */
  public ProcessBuilder command(Class<?> main, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.add(new File(System.getProperty("java.home"), "bin/java").getPath());
    command.addAll(jvmOptions);
    command.addAll(Arrays.asList("-cp", classPath(main), main.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command).redirectErrorStream(true);
  }

  /** Returns what the child passed to {@link #report}. It works, and logs, in {@code folder}. */
  public long[] run(File folder, Class<?> main, List<String> arguments)
      throws IOException, InterruptedException {
    File log = new File(folder, "child.log");
    Process child = command(main, arguments).directory(folder).redirectOutput(log).start();
    try {
      if (!child.waitFor(timeoutSeconds, TimeUnit.SECONDS)) {
        throw new Failure("no result after " + timeoutSeconds + " s", true);
      }
    } finally {
      child.destroyForcibly().waitFor();
    }
    List<String> lines = Files.readAllLines(log.toPath(), StandardCharsets.ISO_8859_1);
    for (String line : lines) {
      if (line.startsWith(RESULT_MARK) && child.exitValue() == 0) {
        return Arrays.stream(line.split(" ")).skip(1).mapToLong(Long::parseLong).toArray();
      }
    }
    List<String> last = lines.subList(Math.max(0, lines.size() - 60), lines.size());
    throw new Failure("exit code " + child.exitValue() + ":\n" + String.join("\n", last), false);
  }

  /** {@code hadoop jar} loads the jar by itself, so the class path does not have it. */
  private static String classPath(Class<?> main) throws IOException {
    List<String> entries = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      entries.add(new File(entry).getAbsolutePath());
    }
    try {
      entries.add(
          new File(main.getProtectionDomain().getCodeSource().getLocation().toURI()).getPath());
    } catch (URISyntaxException failure) {
      throw new IOException("cannot find the jar of " + main, failure);
    }
    return String.join(File.pathSeparator, entries);
  }
}
