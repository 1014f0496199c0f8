package dev.baton.node.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.protocol.AuthenticationPlugin;
import com.mysql.cj.protocol.a.NativeConstants;
import com.mysql.cj.protocol.a.NativePacketPayload;
import java.security.GeneralSecurityException;
import java.security.Signature;
import java.security.interfaces.EdECPrivateKey;
import java.security.spec.NamedParameterSpec;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * MariaDB's {@code ed25519} login, which MySQL's driver lacks: it signs the server's challenge,
 * with the password as the secret key.
 */
public final class Ed25519Login implements AuthenticationPlugin<NativePacketPayload> {
  /** The JDK makes a key only of 32 bytes, but signs with one of any length, as MariaDB does. */
  private record Key(String password) implements EdECPrivateKey {
    @Override
    public Optional<byte[]> getBytes() {
      return Optional.of(password.getBytes(UTF_8));
    }

    @Override
    public NamedParameterSpec getParams() {
      return NamedParameterSpec.ED25519;
    }

    @Override
    public String getAlgorithm() {
      return "EdDSA";
    }

    @Override
    public @Nullable String getFormat() {
      return null;
    }

    @Override
    public byte @Nullable [] getEncoded() {
      return null;
    }

    @Override
    public String toString() {
      return getAlgorithm();
    }
  }

  private String password = "";

  @Override
  public String getProtocolPluginName() {
    return "client_ed25519";
  }

  @Override
  public boolean requiresConfidentiality() {
    return false;
  }

  @Override
  public boolean isReusable() {
    return true;
  }

  @Override
  public void setAuthenticationParameters(String user, @Nullable String given) {
    password = Objects.toString(given, "");
  }

  @Override
  public boolean nextAuthenticationStep(
      NativePacketPayload challenge, List<NativePacketPayload> answers) {
    try {
      Signature signer = Signature.getInstance("Ed25519");
      signer.initSign(new Key(password));
      signer.update(challenge.readBytes(NativeConstants.StringSelfDataType.STRING_EOF));
      answers.clear();
      answers.add(new NativePacketPayload(signer.sign()));
      return true;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Java 17 has Ed25519", e);
    }
  }
}
