package dev.baton.node.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads a configuration or a secret: UTF-8, or what its byte-order mark says. */
final class TextFile {
  private static final int MAX_BYTES = 1 << 20;

  private TextFile() {}

  /** The file and the line of a character. */
  static String at(String file, String text, int index) {
    return file + ", line " + (text.substring(0, Math.max(0, index)) + ".").lines().count();
  }

  static String read(Path file) {
    byte[] bytes = bytes(file, file.toString());
    try {
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString();
    } catch (IOException e) {
      String text = new String(bytes, UTF_8);
      throw new ConfigurationException(
          at(file.toString(), text, text.indexOf('\uFFFD'))
              + " is not UTF-8 text. Save it as UTF-8.");
    }
  }

  /** Messages start with {@code subject}, and show the path only if that does. */
  static byte[] bytes(Path file, String subject) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ConfigurationException(subject + " is larger than 1 MiB. Check the path.");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new ConfigurationException(subject + " does not exist. Check the path.");
    } catch (AccessDeniedException e) {
      throw new ConfigurationException(subject + " may not be read. Check its permissions.");
    } catch (IOException e) {
      String why = e instanceof FileSystemException named ? named.getReason() : e.getMessage();
      throw new ConfigurationException(subject + " can't be read (" + why + "). Check the path.");
    }
  }
}
