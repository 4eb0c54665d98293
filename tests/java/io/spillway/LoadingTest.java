package io.spillway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.bridge.LibraryLoader;
import io.spillway.bridge.Version;
import io.spillway.plan.Options;
import io.spillway.support.Child;
import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.MapRun;
import io.spillway.support.Outcome;
import io.spillway.task.SpillwayCounter;
import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Contender;
import java.io.File;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding, extracting and refusing the library. */
@Tag("slow")
class LoadingTest {
  private static final File JAR = new File(System.getProperty("spillway.test.jar"));

  private final JobConf words = Jobs.of(Text.class, IntWritable.class);

  /** A class loader such as {@code mapreduce.job.classloader} makes, with its own copy of us. */
  private JobConf inOwnLoader(File jar, Object... settings) throws Exception {
    JobConf job = Jobs.with(words, settings);
    URL[] classPath = {jar.toURI().toURL()};
    job.setClassLoader(
        new ApplicationClassLoader(
            classPath, getClass().getClassLoader(), List.of("java.", "org.")));
    return job;
  }

  private static String libraryBytes() throws Exception {
    try (InputStream library =
        LibraryLoader.class.getResourceAsStream(LibraryLoader.platform() + "/libspillway.so")) {
      return new String(library.readAllBytes(), ISO_8859_1);
    }
  }

  @Test
  void severalClassLoadersEachLoadTheirOwn() throws Exception {
    Outcome stock = Outcome.onStock(words, Feeds.words(60_000));
    try (MapRun one = new MapRun(inOwnLoader(JAR));
        MapRun other = new MapRun(inOwnLoader(JAR))) {
      assertThat(one.collector.getClass()).isNotSameAs(other.collector.getClass());
      for (MapRun run : List.of(one, other)) {
        run.complete(Feeds.words(60_000));
        new Outcome(run).assertLike(stock);
      }
    }
  }

  @Test
  void aPreinstalledLibraryByItsFolder(@TempDir File folder) throws Exception {
    File library =
        Files.writeString(new File(folder, "libspillway.so").toPath(), libraryBytes(), ISO_8859_1)
            .toFile();
    Outcome.of(inOwnLoader(JAR, Options.LIBRARY_PATH, folder), Feeds.words(10));
    assertThat(Files.readString(new File("/proc/self/maps").toPath())).contains(library.getPath());
  }

  @Test
  void aLibraryOfAnotherVersionIsRefused(@TempDir File folder) throws Exception {
    String other = Version.NUMBER.replaceAll("\\d", "9");
    Path otherJar = Files.copy(JAR.toPath(), new File(folder, "other.jar").toPath());
    try (FileSystem contents = FileSystems.newFileSystem(otherJar)) {
      Path loader = contents.getPath("io/spillway/bridge/LibraryLoader.class");
      Files.writeString(
          loader, Files.readString(loader, ISO_8859_1).replace(Version.NUMBER, other), ISO_8859_1);
    }
    JobConf job = inOwnLoader(otherJar.toFile());
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> new MapRun(job))
          .hasMessageContaining(
              "the library is version " + Version.NUMBER + ", but the jar is version " + other);
    }
  }

  @Test
  void aLibraryThatWillNotLinkMeansFallback(@TempDir File folder) throws Exception {
    // Its header names another processor.
    StringBuilder foreign = new StringBuilder(libraryBytes());
    foreign.setCharAt(18, (char) 21);
    var library = Files.writeString(new File(folder, "foreign.so").toPath(), foreign, ISO_8859_1);
    try (MapRun run =
        new MapRun(
            inOwnLoader(JAR, Options.LIBRARY_PATH, library, Options.FALLBACK, true),
            Contender.SPILLWAY,
            0)) {
      run.complete(Feeds.words(10));
      assertThat(new Outcome(run).rows).hasSize(10);
      assertThat(run.counter(SpillwayCounter.FALLBACK_UNLOADABLE)).isOne();
      assertThat(run.log.lines)
          .hasSize(1)
          .first()
          .asString()
          .contains("UnsatisfiedLinkError", "foreign.so");
    }
  }

  /** Loads the library, and reports whether it is mapped from a file that is gone. */
  public static final class Load {
    public static void main(String[] arguments) throws Exception {
      System.setProperty("os.arch", arguments[0]);
      LibraryLoader.load("");
      ChildJvm.report(
          Files.readString(new File("/proc/self/maps").toPath())
                  .contains("libspillway.so (deleted)")
              ? 1
              : 0);
    }

    private Load() {}
  }

  private static long[] load(String... jvmOptions) throws Exception {
    return Child.run("", List.of(jvmOptions), Load.class, System.getProperty("os.arch"));
  }

  @Test
  void manyJvmsStartAtOnceAndLeaveNoFile(@TempDir File shared) throws Exception {
    Callable<long[]> jvm = () -> load("-Djava.io.tmpdir=" + shared);
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<long[]> result : threads.invokeAll(Stream.generate(() -> jvm).limit(12).toList())) {
      assertThat(result.get()).containsExactly(1);
    }
    threads.shutdown();
    assertThat(shared.list()).isEmpty();
  }

  @Test
  void anUnusableTemporaryFolderGivesWayToTheWorkingOne(@TempDir File folder) throws Exception {
    assertThat(load("-Djava.io.tmpdir=" + new File(folder, "missing"))).containsExactly(1);
  }

  @Test
  void aPlatformWithoutALibraryIsNamed() {
    assertThatThrownBy(() -> Child.run("", List.of(), Load.class, "riscv64"))
        .hasMessageContaining(
            "UnsatisfiedLinkError: the library did not load; the jar has none for linux-riscv64");
  }
}
