package io.spillway.tool;

import io.spillway.bridge.Version;
import io.spillway.tool.bench.Bench;
import io.spillway.tool.harness.Command;
import io.spillway.tool.harness.Command.UsageException;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.GnuParser;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.GenericOptionsParser;

/** {@code hadoop jar spillway.jar COMMAND}. */
public final class Main {
  private static final int SUCCESS = 0;
  private static final int FAILURE = 1;
  private static final int MISUSE = 2;

  private Main() {}

  /** Prints UTF-8, since an ASCII locale would damage the settings that users paste. */
  public static void main(String[] arguments) throws IOException {
    System.exit(run(arguments, new PrintStream(System.out, true, "UTF-8"), System.err));
  }

  /** Returns the exit code. */
  public static int run(String[] arguments, PrintStream out, PrintStream err) {
    Map<String, Command> commands = new LinkedHashMap<>();
    commands.put("check", new Check());
    commands.put("explain", new Explain());
    commands.put("bench", new Bench());
    commands.put("demo", new Demo());

    List<String> words = Arrays.asList(arguments);
    if (words.isEmpty()
        || words.contains("--help")
        || words.contains("-h")
        || words.get(0).equals("help")) {
      printHelp(commands, words.isEmpty() ? err : out);
      return words.isEmpty() ? MISUSE : SUCCESS;
    }
    try {
      Command command = commands.get(words.get(0));
      if (command == null) {
        throw new UsageException("there is no command " + words.get(0) + "; try --help");
      }
      return run(command, words.subList(1, words.size()), out) ? SUCCESS : FAILURE;
    } catch (UsageException | ParseException misuse) {
      err.println("spillway: " + misuse.getMessage());
      return MISUSE;
    } catch (Exception | LinkageError failure) {
      err.println("spillway: " + describe(failure));
      return FAILURE;
    }
  }

  /** One line, with the first cause where the message does not give it. */
  private static String describe(Throwable failure) {
    String message =
        String.valueOf(failure instanceof IOException ? failure.getMessage() : failure);
    Throwable first = failure;
    while (first.getCause() != null) {
      first = first.getCause();
    }
    return first == failure || message.contains(String.valueOf(first.getMessage()))
        ? message
        : message + ": " + first;
  }

  /** Hadoop's parser stops at the first word that it does not know, so it gets only its own. */
  private static boolean run(Command command, List<String> words, PrintStream out)
      throws Exception {
    Options options = command.options();
    List<String> genericNames =
        Arrays.asList("conf", "D", "fs", "jt", "libjars", "files", "archives", "tokenCacheFile");
    for (String name : genericNames) {
      options.addOption(name, true, "");
    }
    CommandLine line = new GnuParser().parse(options, words.toArray(new String[0]));

    JobConf settings = new JobConf();
    List<String> generic = new ArrayList<>();
    for (Option option : line.getOptions()) {
      if ("conf".equals(option.getOpt())) {
        ConfigurationFile.addTo(settings, option.getValue());
      } else if ("D".equals(option.getOpt()) && !option.getValue().contains("=")) {
        throw new UsageException("-D takes NAME=VALUE, not " + option.getValue());
      } else if (genericNames.contains(option.getOpt())) {
        generic.addAll(Arrays.asList("-" + option.getOpt(), option.getValue()));
      }
    }
    new GenericOptionsParser(settings, generic.toArray(new String[0]));
    return command.run(line, settings, out);
  }

  private static void printHelp(Map<String, Command> commands, PrintStream out) {
    out.println("Spillway " + Version.NUMBER + ", an off-heap collector and shuffle for MapReduce");
    out.println(
        "Usage: hadoop jar spillway.jar COMMAND [-conf FILE] [-D NAME=VALUE]... [OPTION]...");
    commands.forEach(
        (name, command) -> {
          out.printf(
              "%n%s%n  %s%n", (name + " " + command.operands()).trim(), command.description());
          for (Object each : command.options().getOptions()) {
            Option option = (Option) each;
            String usage = "--" + option.getLongOpt() + (option.hasArg() ? " VALUE" : "");
            out.printf("  %-22s %s%n", usage, option.getDescription());
          }
        });
    out.printf(
        "%nThe exit code is 0 if all is well, 1 if not, and 2 for a mistake in the command.%n");
  }
}
