import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;

/** The handler that every Java contender runs: the same as native/work.cpp. */
final class Work {
    private enum Kind { NONE, SLEEP, COMPUTE, JSON }

    private static final long JSON_SUM = 1_000_000;
    private static final JsonFactory JSON = new JsonFactory();

    private final Board board;
    private final Kind kind;
    /** Microseconds of sleep, or steps of computing. */
    private final long amount;

    Work(Job job, Board board) {
        this.board = board;
        kind = Kind.valueOf(job.text("work").toUpperCase(Locale.ROOT));
        amount = job.number("amount");
    }

    void handle(byte[] value) {
        board.start();
        if (!perform(value)) board.fault();
        board.finish(value);
    }

    private boolean perform(byte[] value) {
        return switch (kind) {
            case NONE -> true;
            case SLEEP -> sleep();
            case COMPUTE -> compute(Board.key(value)) != 0;
            case JSON -> sum(value) == JSON_SUM;
        };
    }

    private boolean sleep() {
        long end = System.nanoTime() + 1000 * amount;
        for (long left = 1000 * amount; left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
        return true;
    }

    private long compute(long seed) {
        long state = seed | 1;
        for (long steps = amount; steps > 0; steps--) {
            state ^= state << 13;
            state ^= state >>> 7;
            state ^= state << 17;
        }
        return state;
    }

    /** Streams, and builds no tree. */
    private static long sum(byte[] value) {
        long total = 0;
        try (JsonParser parser = JSON.createParser(value)) {
            parser.nextToken();
            for (String name; (name = parser.nextFieldName()) != null; ) {
                parser.nextToken();
                switch (name) {
                    case "a", "b", "c" -> total += parser.getLongValue();
                    default -> parser.skipChildren();
                }
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return total;
    }
}
