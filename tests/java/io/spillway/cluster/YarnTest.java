package io.spillway.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraSort;
import org.apache.hadoop.examples.terasort.TeraValidate;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real containers and the real shuffle. Spillway is not on this JVM's class path. */
@Tag("cluster")
class YarnTest {
  private static final String JAR = System.getProperty("spillway.test.jar");
  private static MiniCluster cluster;

  @BeforeAll
  static void start() throws IOException {
    assertThatThrownBy(() -> Class.forName("io.spillway.SpillwayCollector"))
        .isInstanceOf(ClassNotFoundException.class);
    cluster = new MiniCluster();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  private static Job jobWith(String... genericOptions) throws IOException {
    JobConf settings = cluster.settings();
    new GenericOptionsParser(settings, genericOptions);
    return Job.getInstance(settings);
  }

  private static long counter(Job job, String name) throws IOException {
    return job.getCounters().findCounter("Spillway", name).getValue();
  }

  private static String read(String path) throws IOException {
    try (InputStream in = cluster.files.open(new Path(path))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static Path write(String path, String text) throws IOException {
    try (OutputStream out = cluster.files.create(new Path(path))) {
      out.write(text.getBytes(UTF_8));
    }
    return new Path(path);
  }

  private static void run(Tool tool, String... arguments) throws Exception {
    List<String> words =
        new ArrayList<>(
            List.of(
                "-libjars",
                JAR,
                "-Dmapreduce.task.io.sort.mb=8",
                "-Dmapreduce.job.maps=1",
                "-Dmapreduce.job.reduces=2"));
    words.addAll(List.of(arguments));
    assertThat(ToolRunner.run(cluster.settings(), tool, words.toArray(new String[0]))).isZero();
  }

  @Test
  void teraSortIsValid() throws Exception {
    int linesBefore = cluster.logLines(null).size();
    run(new TeraGen(), "300000", "/tera/in");
    run(new TeraSort(), "/tera/in", "/tera/out");
    assertThat(cluster.logLines(null))
        .hasSize(linesBefore + 1)
        .anyMatch(line -> line.matches(".*buffer 8 MB.*spills [2-9].*order native.*"));
    run(new TeraValidate(), "/tera/out", "/tera/report");
    // Any line but the checksum would report records out of order.
    assertThat(read("/tera/report/part-r-00000")).matches("checksum\t[0-9a-f]+\n");
    assertThat(
            cluster.files.getContentSummary(new Path("/tera/out/part-r-00000")).getLength()
                + cluster.files.getContentSummary(new Path("/tera/out/part-r-00001")).getLength())
        .isEqualTo(300_000L * 100);
  }

  private static void assertCountsWords(Job job, String folder) throws Exception {
    Random random = new Random(1);
    List<String> words =
        random.ints(300_000, 0, 50_000).mapToObj(number -> "word" + number).toList();
    job.getConfiguration().setInt("mapreduce.task.io.sort.mb", 2);
    job.setMapperClass(TokenCounterMapper.class);
    job.setCombinerClass(IntSumReducer.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.addInputPath(job, write(folder + "/in", String.join("\n", words)));
    FileOutputFormat.setOutputPath(job, new Path(folder + "/out"));
    assertThat(job.waitForCompletion(false)).isTrue();

    Map<String, Long> expected =
        words.stream()
            .collect(Collectors.groupingBy(word -> word, TreeMap::new, Collectors.counting()));
    assertThat(
            read(folder + "/out/part-r-00000")
                .lines()
                .toList()
                .equals(
                    expected.entrySet().stream()
                        .map(entry -> entry.getKey() + "\t" + entry.getValue())
                        .toList()))
        .isTrue();
    assertThat(counter(job, "NATIVE_TASKS")).isOne();
    assertThat(counter(job, "SPILLS")).isGreaterThan(3);
  }

  @Test
  void aCompressedEncryptedWordCount() throws Exception {
    Job job =
        jobWith(
            "-libjars",
            JAR,
            "-Dmapreduce.map.output.compress=true",
            "-Dmapreduce.job.encrypted-intermediate-data=true");
    assertCountsWords(job, "/secured");
    assertThat(cluster.logLines(job.getJobID()))
        .anyMatch(line -> line.contains("codec native zlib, encryption AES"));
  }

  @Test
  void anUberTask() throws Exception {
    Job job = jobWith("-libjars", JAR, "-Dmapreduce.job.ubertask.enable=true");
    assertCountsWords(job, "/uber");
    assertThat(job.isUber()).isTrue();
  }

  @Test
  void inAFatJarUnderTheJobsOwnClassLoader(@TempDir File folder) throws Exception {
    // A fat jar has our classes and library, but not our manifest.
    java.nio.file.Path fatJar =
        Files.copy(new File(JAR).toPath(), new File(folder, "job.jar").toPath());
    try (var contents = java.nio.file.FileSystems.newFileSystem(fatJar)) {
      Files.delete(contents.getPath("META-INF/MANIFEST.MF"));
    }
    Job job = jobWith("-Dmapreduce.job.classloader=true");
    job.setJar(fatJar.toString());
    assertCountsWords(job, "/fat");
  }

  /** Keeps 80% of its heap alive, churns the rest, and writes more than any buffer holds. */
  public static final class Glutton
      extends Mapper<LongWritable, Text, LongWritable, BytesWritable> {
    private final List<byte[]> held = new ArrayList<>();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      while (held.size() < Runtime.getRuntime().maxMemory() * 0.8 / (16 << 10)) {
        held.add(new byte[16 << 10]);
      }
      Random random = new Random(1);
      for (int i = 0; i < 600_000; i++) {
        context.write(new LongWritable(random.nextLong()), new BytesWritable(new byte[1000]));
      }
      // Long enough for the node manager to look.
      Thread.sleep(2000);
    }
  }

  private static Job runGlutton(String... genericOptions) throws Exception {
    List<String> options =
        new ArrayList<>(
            List.of(
                "-libjars",
                JAR,
                "-Dmapreduce.task.io.sort.mb=512",
                "-Dmapreduce.map.output.compress=true",
                "-Dmapreduce.map.output.compress.codec=org.apache.hadoop.io.compress.SnappyCodec",
                "-Dmapreduce.map.java.opts=-Dkept=yes"));
    options.addAll(List.of(genericOptions));
    Job job = jobWith(options.toArray(new String[0]));
    job.setMapperClass(Glutton.class);
    job.setOutputValueClass(BytesWritable.class);
    job.setOutputFormatClass(NullOutputFormat.class);
    FileInputFormat.addInputPath(job, write("/glutton", "go"));
    job.waitForCompletion(false);
    return job;
  }

  @Test
  void aFullHeapAndALargeBufferFitTheContainerAndTheAdviceGivesTheFullBuffer() throws Exception {
    Job fitted = runGlutton();
    assertThat(fitted.isSuccessful()).isTrue();
    assertThat(counter(fitted, "BUFFER_CUT_TASKS")).isOne();
    String log = String.join("\n", cluster.logLines(fitted.getJobID()));
    Matcher advice =
        Pattern.compile(
                "set (-Dmapreduce.map.memory.mb=\\d+) (-Dmapreduce.map.java.opts=)'(-Dkept=yes"
                    + " -Xmx820m)'")
            .matcher(log);
    assertThat(advice.find()).as(log).isTrue();

    Job advised = runGlutton(advice.group(1), advice.group(2) + advice.group(3));
    assertThat(advised.isSuccessful()).isTrue();
    assertThat(cluster.logLines(advised.getJobID()))
        .hasSize(1)
        .first()
        .asString()
        .contains("buffer 512 MB");
  }

  @Test
  void withoutFittingTheSameTaskIsKilled() throws Exception {
    Job job = runGlutton("-Dspillway.memory.reserve.mb=-1");
    assertThat(job.isSuccessful()).isFalse();
    TaskCompletionEvent failure = job.getTaskCompletionEvents(0, 1)[0];
    assertThat(String.join("\n", job.getTaskDiagnostics(failure.getTaskAttemptId())))
        .contains("'PHYSICAL' memory limit");
  }
}
