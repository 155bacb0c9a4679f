package example;

import static io.grpc.Metadata.ASCII_STRING_MARSHALLER;
import static io.grpc.Status.Code.CANCELLED;
import static io.grpc.Status.Code.DEADLINE_EXCEEDED;
import static io.grpc.Status.Code.INTERNAL;
import static io.grpc.Status.Code.RESOURCE_EXHAUSTED;
import static io.grpc.Status.Code.UNAVAILABLE;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.rpc.ErrorInfo;
import com.google.rpc.RetryInfo;
import io.grpc.*;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.MetadataUtils;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What every call needs: an address, an identity, a deadline and retries. */
final class Calls {
  private static final int ATTEMPTS = 5;
  private static final int DEADLINE_SECONDS = 10; // for each attempt
  private static final Set<Status.Code> UNANSWERED =
      Set.of(UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED, INTERNAL, RESOURCE_EXHAUSTED);

  /** Finds a service in WINDFALL_TARGET, which is HOST:PORT or credit=HOST:PORT,award=… */
  static Channel connect(String service) {
    for (var entry : setting("WINDFALL_TARGET", "127.0.0.1:50051").split(",")) {
      var address = entry.replaceFirst("^" + service + "=", "");
      if (!address.contains("=")) {
        return Grpc.newChannelBuilder(address, InsecureChannelCredentials.create())
            .intercept(identity(), new WithDeadline())
            .build();
      }
    }
    throw new IllegalArgumentException("WINDFALL_TARGET has no address for " + service);
  }

  /** Sends the same request until there is an answer. Its request id makes a write happen once. */
  static <Q, R> R call(Function<Q, R> rpc, Q request) {
    for (int attempt = 1; ; attempt++) {
      try {
        return rpc.apply(request);
      } catch (StatusRuntimeException failure) {
        if (!UNANSWERED.contains(failure.getStatus().getCode()) || attempt == ATTEMPTS) {
          throw failure;
        }
        var asked = detail(failure, RetryInfo.class).orElse(RetryInfo.getDefaultInstance()).getRetryDelay();
        long backoff = (long) ((100L << attempt) * (1 - Math.random() / 4)); // so that callers spread out
        pause(Math.max(backoff, asked.getSeconds() * 1000 + asked.getNanos() / 1_000_000));
      }
    }
  }

  /** The reason and the metadata of a call that fails. They are empty if it succeeds. */
  static <Q, R> ErrorInfo refusal(Function<Q, R> rpc, Q request) {
    try {
      call(rpc, request);
      return ErrorInfo.getDefaultInstance();
    } catch (StatusRuntimeException failure) {
      return detail(failure, ErrorInfo.class).orElseThrow(() -> failure);
    }
  }

  /** A failure's ErrorInfo or RetryInfo. */
  static <T extends Message> Optional<T> detail(StatusRuntimeException failure, Class<T> type) {
    try {
      for (var each : StatusProto.fromThrowable(failure).getDetailsList()) {
        if (each.is(type)) {
          return Optional.of(each.unpack(type));
        }
      }
      return Optional.empty();
    } catch (InvalidProtocolBufferException garbled) {
      throw new IllegalStateException(garbled);
    }
  }

  static String setting(String name, String otherwise) {
    var value = System.getenv(name);
    return value == null || value.isEmpty() ? otherwise : value;
  }

  static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(stop);
    }
  }

  /** Request ids are scoped to the token's subject or, without one, to the origin. */
  private static ClientInterceptor identity() {
    var headers = new Metadata();
    var token = setting("WINDFALL_TOKEN", "");
    if (token.isEmpty()) {
      headers.put(Metadata.Key.of("windfall-origin", ASCII_STRING_MARSHALLER), "java-example");
    } else {
      headers.put(Metadata.Key.of("authorization", ASCII_STRING_MARSHALLER), "Bearer " + token);
    }
    return MetadataUtils.newAttachHeadersInterceptor(headers);
  }

  /** A stub's own deadline is one instant for all of its calls. This starts one for each. */
  private static final class WithDeadline implements ClientInterceptor {
    @Override
    public <Q, R> ClientCall<Q, R> interceptCall(MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
      return next.newCall(method, options.withDeadlineAfter(DEADLINE_SECONDS, SECONDS));
    }
  }
}
