package dev.baton.node.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Reads what OpenSSL, MySQL and cert-manager write. The JDK takes only the bytes within. */
final class Pem {
  static final String MISMATCH =
      "has a first certificate that doesn't belong to the private key. Give a pair, with the"
          + " authorities after it.";

  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \\1-----", Pattern.DOTALL);
  private static final String CONVERT = "Convert it with \"openssl pkcs8 -topk8\".";

  private Pem() {}

  static boolean is(byte[] file) {
    return new String(file, ISO_8859_1).contains("-----BEGIN ");
  }

  static List<X509Certificate> certificates(byte[] file) {
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      List<X509Certificate> all = new ArrayList<>();
      for (MatchResult block : blocks(file, "CERTIFICATE")) {
        all.add(
            (X509Certificate) factory.generateCertificate(new ByteArrayInputStream(body(block))));
      }
      return List.copyOf(all);
    } catch (CertificateException e) {
      throw new BadStore("holds a damaged certificate. Copy the file again.");
    }
  }

  static Identity identity(byte[] certificateFile, byte[] keyFile, String password) {
    List<X509Certificate> chain = certificates(certificateFile);
    List<MatchResult> keys = blocks(keyFile, "PRIVATE KEY");
    if (chain.isEmpty()) {
      throw new BadStore("holds no certificate. Give the certificate's file.");
    }
    if (keys.isEmpty()) {
      throw new BadStore(
          "comes without a private key. Append it, or name its PEM file in the key that ends in"
              + " .key.");
    }
    PublicKey shown = chain.get(0).getPublicKey();
    PKCS8EncodedKeySpec key = pkcs8(keys.get(0), shown, password);
    try {
      return new Identity(KeyFactory.getInstance(shown.getAlgorithm()).generatePrivate(key), chain);
    } catch (GeneralSecurityException e) {
      throw new BadStore(MISMATCH);
    }
  }

  private static PKCS8EncodedKeySpec pkcs8(MatchResult block, PublicKey shown, String password) {
    if (block.group(2).contains("Proc-Type")) {
      throw new BadStore("has a private key in OpenSSL's old encryption. " + CONVERT);
    }
    return switch (block.group(1)) {
      case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(body(block));
      case "ENCRYPTED PRIVATE KEY" -> decrypt(body(block), password);
      case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> wrap(body(block), shown);
      default -> throw new BadStore("has a private key of an unknown kind. " + CONVERT);
    };
  }

  private static PKCS8EncodedKeySpec decrypt(byte[] encrypted, String password) {
    EncryptedPrivateKeyInfo info;
    Cipher cipher;
    try {
      info = new EncryptedPrivateKeyInfo(encrypted);
      // The name is only the scheme's. Its parameters print as the cipher's.
      cipher = Cipher.getInstance(String.valueOf(info.getAlgParameters()));
    } catch (IOException | GeneralSecurityException e) {
      throw new BadStore("has a private key that is not encrypted with AES. " + CONVERT);
    }
    try {
      cipher.init(
          Cipher.DECRYPT_MODE,
          SecretKeyFactory.getInstance(cipher.getAlgorithm())
              .generateSecret(new PBEKeySpec(password.toCharArray())),
          info.getAlgParameters());
      return info.getKeySpec(cipher);
    } catch (GeneralSecurityException e) {
      throw new BadStore(Stores.WRONG_PASSWORD);
    }
  }

  /**
   * PKCS #8 is the older forms behind a version and the algorithm, which the public key has too.
   */
  private static PKCS8EncodedKeySpec wrap(byte[] key, PublicKey shown) {
    byte[] info = shown.getEncoded();
    int start = 2 + (info[1] < 0 ? info[1] & 0x7F : 0);
    byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + (info[start + 1] & 0x7F));
    byte[] version = {2, 1, 0};
    return new PKCS8EncodedKeySpec(der(0x30, Bytes.concat(version, algorithm, der(0x04, key))));
  }

  private static byte[] der(int tag, byte[] content) {
    int size = content.length;
    byte[] length =
        size < 0x80
            ? new byte[] {(byte) size}
            : size < 0x100
                ? new byte[] {(byte) 0x81, (byte) size}
                : new byte[] {(byte) 0x82, (byte) (size >> 8), (byte) size};
    return Bytes.concat(new byte[] {(byte) tag}, length, content);
  }

  private static List<MatchResult> blocks(byte[] file, String kind) {
    return BLOCK
        .matcher(new String(file, ISO_8859_1))
        .results()
        .filter(block -> block.group(1).endsWith(kind))
        .toList();
  }

  private static byte[] body(MatchResult block) {
    try {
      return Base64.getMimeDecoder().decode(block.group(2));
    } catch (IllegalArgumentException e) {
      throw new BadStore("holds a damaged PEM block. Copy the file again.");
    }
  }
}
