package example;

import java.time.Instant;
import java.util.function.BooleanSupplier;

final class Checks {
  /** Prints a claim, or ends the example if it is false. */
  static void confirm(boolean holds, String claim, Object... values) {
    if (!holds) {
      throw new AssertionError("Not so: " + claim.formatted(values));
    }
    System.out.println(claim.formatted(values));
  }

  /** Confirms what arrives by event, a moment after the reply. */
  static void await(BooleanSupplier holds, String claim, Object... values) {
    var end = Instant.now().plusSeconds(60);
    while (!holds.getAsBoolean() && Instant.now().isBefore(end)) {
      Calls.pause(100);
    }
    confirm(holds.getAsBoolean(), claim, values);
  }
}
