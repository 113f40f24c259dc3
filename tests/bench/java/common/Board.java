import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Instant;

/** The shared file on which records are counted and checked; board.py gives its layout. */
final class Board {
    private static final VarHandle WORD =
            MethodHandles.byteBufferViewVarHandle(long[].class, LITTLE_ENDIAN);
    private static final VarHandle TEXT =
            MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);
    private static final int FIRST = 0, LAST = 128, FINISHED = 136, REPEATS = 144, FAULTS = 152;
    private static final int TRACED = 168, COUNTS = 256;
    private static final int LABEL = 6;

    private final ByteBuffer memory;
    private final int traceAt;
    private final int member;

    Board(Job job) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of(job.text("board")), READ, WRITE)) {
            memory = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size()).order(LITTLE_ENDIAN);
        }
        traceAt = job.number("trace_at");
        member = job.number("member");
    }

    static int key(byte[] value) {
        return eightDigits(value, LABEL);
    }

    /** Before the work on a record. */
    void start() {
        if (memory.getLong(FIRST) == 0) memory.putLong(FIRST, now());
    }

    /** After it. */
    void finish(byte[] value) {
        int key = key(value);
        int sequence = eightDigits(value, LABEL + 8);
        if (traceAt != 0) trace(key, sequence);
        int expected = memory.getInt(COUNTS + 4 * key) + 1;
        if (sequence != expected) add(sequence < expected ? REPEATS : FAULTS, 1);
        if (sequence < expected) return;
        memory.putInt(COUNTS + 4 * key, sequence);
        if (sequence == eightDigits(value, LABEL + 16)) {
            memory.putLong(LAST, now());
            add(FINISHED, sequence);
        }
    }

    void fault() {
        add(FAULTS, 1);
    }

    private void trace(int key, int sequence) {
        int entry = traceAt + 32 * (int) add(TRACED, 1);
        memory.putLong(entry + 8, key).putLong(entry + 16, sequence).putLong(entry + 24, member);
        WORD.setRelease(memory, entry, now());
    }

    private long add(int word, long amount) {
        return (long) WORD.getAndAdd(memory, word, amount);
    }

    private static int eightDigits(byte[] text, int at) {
        long word = (long) TEXT.get(text, at);
        word = (word & 0x0F0F0F0F0F0F0F0FL) * 2561 >>> 8;
        word = (word & 0x00FF00FF00FF00FFL) * 6553601 >>> 16;
        return (int) ((word & 0x0000FFFF0000FFFFL) * 42949672960001L >>> 32);
    }

    private static long now() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000_000 + now.getNano();
    }
}
