package io.spillway.bridge;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;

/** Loads the library, once for each class loader. */
public final class LibraryLoader {
  private static final String FILE_NAME = System.mapLibraryName("spillway");

  /** The version of the library that is bound to this class loader, if one is. */
  private static String loadedVersion;

  private LibraryLoader() {}

  /**
   * Loads the library at {@code preinstalled}, or if that is empty, the one in the jar.
   *
   * @throws UnsatisfiedLinkError with the reason, whatever went wrong
   */
  public static synchronized void load(String preinstalled) {
    if (loadedVersion == null) {
      try {
        if (preinstalled.isEmpty()) {
          loadFromJar();
        } else {
          File file = new File(preinstalled).getAbsoluteFile();
          System.load((file.isDirectory() ? new File(file, FILE_NAME) : file).getPath());
        }
      } catch (RuntimeException denied) {
        throw unsatisfied("the JVM refused the library: " + denied, denied);
      }
      Natives.linkCleanup();
      loadedVersion = String.valueOf(Natives.start());
    }
    if (!loadedVersion.equals(Version.NUMBER)) {
      throw new UnsatisfiedLinkError(
          "the library is version " + loadedVersion + ", but the jar is version " + Version.NUMBER);
    }
  }

  /** The folder of the jar that holds this machine's library, such as {@code linux-x86_64}. */
  public static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(" ", "");
    String processor = System.getProperty("os.arch");
    return system + "-" + (processor.equals("amd64") ? "x86_64" : processor);
  }

  private static void loadFromJar() {
    StringBuilder reasons = new StringBuilder();
    Throwable last = null;
    for (String property : new String[] {"java.io.tmpdir", "user.dir"}) {
      File folder = new File(System.getProperty(property)).getAbsoluteFile();
      try (InputStream library =
          LibraryLoader.class.getResourceAsStream(platform() + "/" + FILE_NAME)) {
        if (library == null) {
          reasons.append("; the jar has none for ").append(platform());
          break;
        }
        extractAndLoad(library, folder);
        return;
      } catch (IOException | UnsatisfiedLinkError failure) {
        reasons.append("; from ").append(folder).append(": ").append(failure);
        last = failure;
      }
    }
    throw unsatisfied("the library did not load" + reasons, last);
  }

  private static void extractAndLoad(InputStream library, File folder) throws IOException {
    File file = createPrivateFile(folder);
    try {
      try (OutputStream out = new FileOutputStream(file)) {
        byte[] piece = new byte[128 << 10];
        for (int count; (count = library.read(piece)) > 0; ) {
          out.write(piece, 0, count);
        }
      }
      System.load(file.getPath());
    } finally {
      // The mapping outlives the name, so even a killed JVM leaves nothing behind.
      Files.deleteIfExists(file.toPath());
    }
  }

  /** {@code createTempFile} would first seed a {@code SecureRandom}, in every task. */
  private static File createPrivateFile(File folder) throws IOException {
    for (long number = System.nanoTime(); ; number++) {
      File file = new File(folder, number + "-" + FILE_NAME);
      try {
        Files.createFile(
            file.toPath(),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        return file;
      } catch (FileAlreadyExistsException taken) {
        // Another JVM has this name, so try the next.
      }
    }
  }

  private static UnsatisfiedLinkError unsatisfied(String message, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }
}
