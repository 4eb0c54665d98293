package io.spillway.tool;

import io.spillway.tool.harness.Command.UsageException;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;

/** Hadoop passes over a configuration file that is missing or says nothing. A user must hear. */
final class ConfigurationFile {
  private ConfigurationFile() {}

  static void addTo(Configuration settings, String name) throws IOException {
    File file = new File(name);
    if (!file.isFile() || !file.canRead()) {
      throw new UsageException(
          "cannot read " + name + ": " + (file.exists() ? "not a readable file" : "no such file"));
    }
    Configuration alone = new Configuration(false);
    alone.addResource(file.toURI().toURL());
    try {
      if (alone.size() == 0) {
        throw new UsageException(name + " is not a Hadoop configuration: it has no properties");
      }
    } catch (RuntimeException malformed) {
      Throwable cause = malformed.getCause() == null ? malformed : malformed.getCause();
      throw new UsageException(
          name
              + " is not a Hadoop configuration: "
              + String.valueOf(cause.getMessage()).replace('\n', ' '));
    }
    settings.addResource(file.toURI().toURL());
  }
}
