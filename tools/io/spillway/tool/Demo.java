package io.spillway.tool;

import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Command;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.LocalJobs;
import io.spillway.tool.harness.Scratch;
import io.spillway.tool.harness.Words;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.apache.commons.cli.CommandLine;
import org.apache.hadoop.mapred.JobConf;

/** Counts words on the local job runner, once with Hadoop alone and once with Spillway. */
final class Demo implements Command {
  private static final int DEFAULT_INPUT_MB = 100;

  @Override
  public String operands() {
    return "[FILE...]";
  }

  @Override
  public String description() {
    return "Counts the words of text files, or of made-up text, without Spillway and with it.";
  }

  @Override
  public boolean run(CommandLine line, JobConf unused, PrintStream out) throws Exception {
    List<File> files = new ArrayList<>();
    for (String name : line.getArgs()) {
      addFiles(new File(name), files);
    }
    if (files.isEmpty() && line.getArgs().length > 0) {
      throw new UsageException("there are no files in " + String.join(", ", line.getArgs()));
    }
    try (Scratch scratch = new Scratch()) {
      File input = Files.createDirectory(scratch.file("input").toPath()).toFile();
      if (files.isEmpty()) {
        out.println("Making " + DEFAULT_INPUT_MB + " MB of text");
        new Words().writeProse(new File(input, "prose"), DEFAULT_INPUT_MB << 20);
      }
      linkInto(input, files);
      long[] stock = count(Contender.STOCK, scratch, out);
      long[] ours = count(Contender.SPILLWAY, scratch, out);
      if (LocalJobs.checksum(scratch.file(Contender.STOCK.name()))
          != LocalJobs.checksum(scratch.file(Contender.SPILLWAY.name()))) {
        out.println("The results differ.");
        return false;
      }
      out.printf(
          Locale.ROOT,
          "%nThe results are equal: %,d words, %,d of them distinct.%n%n",
          ours[2],
          ours[3]);
      out.printf("%-26s %10s %10s%n", "", Contender.STOCK.label, Contender.SPILLWAY.label);
      out.printf(
          Locale.ROOT,
          "%-26s %8.1f s %8.1f s%n",
          "Time of the whole job",
          stock[0] / 1e3,
          ours[0] / 1e3);
      out.printf("%-26s %7d MB %7d MB%n", "Live heap of the map task", stock[1], ours[1]);
      out.printf("%-26s %7d MB %7d MB%n", "Live heap of the reducer", stock[4], ours[4]);
      return true;
    }
  }

  private static void addFiles(File file, List<File> files) throws UsageException {
    File[] children = file.listFiles();
    if (children != null) {
      Arrays.stream(children).filter(File::isFile).sorted().forEach(files::add);
    } else if (file.isFile() && file.canRead()) {
      files.add(file);
    } else {
      throw new UsageException(
          "cannot read " + file + ": " + (file.exists() ? "not a readable file" : "no such file"));
    }
  }

  /**
   * Hadoop reads much into a name: commas, colons, globs, a leading dot. The ending is its codec.
   */
  private static void linkInto(File folder, List<File> files) throws IOException {
    for (int i = 0; i < files.size(); i++) {
      String ending = files.get(i).getName().replaceFirst("(?s)^.*?(\\.\\w+)?$", "$1");
      Files.createSymbolicLink(
          new File(folder, i + ending).toPath(), files.get(i).toPath().toAbsolutePath());
    }
  }

  private static long[] count(Contender contender, Scratch scratch, PrintStream out)
      throws IOException, InterruptedException {
    out.println("Counting words with the collector and shuffle of " + contender.label);
    return new ChildJvm()
        .run(
            scratch.folder,
            WordCount.class,
            Arrays.asList(contender.name(), "input", contender.name()));
  }
}
