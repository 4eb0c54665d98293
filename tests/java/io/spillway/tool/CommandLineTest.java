package io.spillway.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.tool.harness.ChildJvm;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
  @TempDir File folder;

  /** Returns all that was printed. */
  private static String run(int expectedExitCode, Object... words) {
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(printed, true, UTF_8);
    int exitCode =
        Main.run(Arrays.stream(words).map(String::valueOf).toArray(String[]::new), out, out);
    assertThat(exitCode).as(printed.toString(UTF_8)).isEqualTo(expectedExitCode);
    return printed.toString(UTF_8);
  }

  @Test
  void helpNamesEveryCommand() {
    assertThat(run(0, "bench", "--help"))
        .contains("check", "--cluster", "explain", "demo", "tera-wide", "reduce-tera-4000")
        .isEqualTo(run(2));
  }

  @ParameterizedTest
  @CsvSource({
    "sort, there is no command sort",
    "check --clutser, Unrecognized option: --clutser",
    "bench terra, there is no workload terra",
    "bench --runs none, --runs takes a positive number",
    "bench --native-lib nowhere, has no libnativetask.so",
    "explain -D nonsense, -D takes NAME=VALUE",
    "explain missing.xml, cannot read missing.xml: no such file",
    "explain -conf missing.xml, cannot read missing.xml: no such file",
    "demo missing.txt, cannot read missing.txt: no such file"
  })
  void aMistakeGetsOneLine(String line, String message) {
    assertThat(run(2, (Object[]) line.split(" ", -1))).contains(message).hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource({"''", "just text", "<html></html>", "<configuration><property>"})
  void aFileThatIsNoConfigurationIsNamed(String contents) throws Exception {
    File file = Files.writeString(new File(folder, "job.xml").toPath(), contents).toFile();
    assertThat(run(2, "explain", file))
        .startsWith("spillway: " + file + " is not a Hadoop configuration")
        .hasLineCount(1);
  }

  @Test
  void explainReadsAJobFileAndOptionsOverrideIt() throws Exception {
    JobConf job = new JobConf();
    job.set("mapreduce.map.output.key.class", "org.apache.hadoop.io.Text");
    job.set("mapreduce.map.java.opts", "-Xmx1600m -verbose:gc");
    job.setInt("mapreduce.map.memory.mb", 2048);
    job.setInt("mapreduce.reduce.memory.mb", 4000);
    job.set("mapreduce.reduce.java.opts", "-Xmx3000m");
    job.setCompressMapOutput(true);
    File file = new File(folder, "my job.xml");
    try (OutputStream out = Files.newOutputStream(file.toPath())) {
      job.writeXml(out);
    }
    assertThat(
            run(
                0,
                "explain",
                file,
                "-D",
                "io.sort.mb=512",
                "-Dmapreduce.job.encrypted-intermediate-data=true"))
        .contains(
            "Shuffle     Spillway",
            "collector.class=io.spillway.SpillwayCollector",
            "consumer.plugin.class=io.spillway.SpillwayShuffle",
            "Order       native",
            "Codec       native zlib",
            "Encryption  native AES",
            "The buffer is cut from 512 MB")
        .containsPattern("of it, the shuffle buffer +2100 +0")
        .containsPattern("shuffle buffer off the heap +0 +512")
        .containsPattern("reduce.memory.mb=\\d+ -Dmapreduce.reduce.java.opts='-Xmx3000m'")
        .containsPattern("memory.mb=\\d+ -Dmapreduce.map.java.opts='-Xmx1600m -verbose:gc'")
        .contains("-Dmapreduce.map.java.opts='-Xmx1243m -verbose:gc'");
  }

  @Test
  void settingsToPasteSurviveAnAsciiLocale() throws Exception {
    File file =
        Files.writeString(
                new File(folder, "job.xml").toPath(),
                "<configuration><property><name>mapreduce.map.java.opts</name>"
                    + "<value>-Dcity=Zürich</value></property></configuration>")
            .toFile();
    ProcessBuilder command = new ChildJvm().command(Main.class, List.of("explain", file.getPath()));
    command.environment().put("LC_ALL", "C");
    assertThat(new String(command.start().getInputStream().readAllBytes(), UTF_8))
        .contains("-Dcity=Zürich");
  }

  @Test
  void explainSaysWhyAJobWouldNotRunNatively() {
    assertThat(run(1, "explain", "-Dspillway.enabled=false"))
        .contains(
            "Hadoop's, with a 100 MB buffer", "Shuffle     Hadoop's", "spillway.enabled is false");
    assertThat(run(0, "explain", "-Dmapreduce.job.reduces=0")).contains("no reducers");
    assertThat(run(0, "explain", "-Dmapreduce.map.output.key.class=my.Key"))
        .contains("add its jars with -libjars", "my.Key", "container");
    assertThat(run(1, "explain", "-Dmapreduce.task.io.sort.mb=-3"))
        .contains("Invalid \"mapreduce.task.io.sort.mb\": -3");
  }

  @Test
  void checkNamesTheCollectorThatFailsAndTheFirstCause() {
    assertThat(
            run(
                1,
                "check",
                "-Dmapreduce.map.output.compress=true",
                "-Dmapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.ZStandardCodec"))
        .contains("index fails on the collector of Hadoop: ", "native zStandard library");
  }

  @Test
  @Tag("slow")
  void checkNamesTheHostsThatFellBack() {
    assertThat(
            run(
                1,
                "check",
                "--cluster",
                "--maps",
                2,
                "-Dspillway.enabled=false",
                "-Dmapreduce.client.completion.pollinterval=50"))
        .contains(
            "ok      wordcount agrees",
            "ok      reduce-index agrees with Hadoop's shuffle",
            "FAILED  2 tasks fell back on ",
            "FAILED  2 of 2 reducers fell back",
            "ok      the results agree");
  }

  @Test
  @Tag("slow")
  void demoCountsFilesWithAwkwardNames() throws Exception {
    File one =
        Files.writeString(new File(folder, "_a, b:[c]*.txt").toPath(), "\uFEFFto be\r\nor not\r\n")
            .toFile();
    File other = Files.writeString(new File(folder, ".hidden").toPath(), "to be").toFile();
    assertThat(run(0, "demo", one, other))
        .contains(
            "The results are equal: 6 words, 4 of them distinct",
            "Live heap of the map task",
            "Live heap of the reducer");
  }

  @Test
  @Tag("slow")
  void benchTellsAMissingLibraryFromAFailure() {
    assertThat(run(0, "bench", "--runs", 1, "--scale", 0.002, "--out", folder, "zstd"))
        .contains("Spillway: needs libhadoop")
        .doesNotContain("Exception");
    assertThat(
            run(1, "bench", "--runs", 1, "--out", folder, "-Dspillway.order.learn=maybe", "small"))
        .contains("Invalid \"spillway.order.learn\"", "| failed");
  }

  @Test
  @Tag("slow")
  void benchWritesItsTableCsvAndChart() throws Exception {
    assertThat(
            run(
                0,
                "bench",
                "--runs",
                1,
                "--scale",
                0.002,
                "--out",
                folder,
                "avro",
                "reduce-small",
                "SecondarySort"))
        .contains("avro, run 1 of 1, Spillway: ", "ratio")
        .doesNotContain("avro, run 1 of 1, Hadoop tuned");
    assertThat(Files.readAllLines(new File(folder, "bench.csv").toPath()))
        .hasSize(10)
        .anyMatch(line -> line.matches("reduce-small,Hadoop tuned(,[\\d.]+){5},"))
        .anyMatch(line -> line.matches("reduce-small,Spillway(,[\\d.]+){5},"))
        .anyMatch(line -> line.matches("SecondarySort,Spillway(,[\\d.]+){5},"));
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new File(folder, "bench.svg"))
                .getElementsByTagName("rect")
                .getLength())
        .isEqualTo(7);
  }
}
