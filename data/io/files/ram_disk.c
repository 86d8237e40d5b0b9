#include "data/io/files/ram_disk.h"

#include "data/io/files/bytes.h"
#include "data/machine.h"
#include "data/span.h"
#include "data/threads.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>

/* A piece is a multiple of any page size. Its page faults make a core fill it about three times as
 * slowly as `write` would, so a few cores gain nothing. */
enum { PIECE = 1 << 20, LEAST_CORES = 6 };

bool ram_disk_is_faster(int file)
{
    struct statfs disk;
    return fstatfs(file, &disk) == 0 && disk.f_type == TMPFS_MAGIC &&
           machine_cores() >= LEAST_CORES;
}

struct copying {
    int file;
    const char *bytes;
    int64_t first, end; /* in the file */
    atomic_bool failed;
};

static void copy_piece(void *context, int index)
{
    struct copying *job = context;
    const int64_t start = (job->first / PIECE + index) * PIECE;
    const int64_t first = MAX(start, job->first), end = MIN(start + PIECE, job->end);
    char *piece = mmap(NULL, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED, job->file, start);
    if (piece == MAP_FAILED) {
        job->failed = true;
        return;
    }
    memcpy(piece + (first - start), job->bytes + (first - job->first), (size_t)(end - first));
    munmap(piece, PIECE);
}

/* The space is taken first, because a full disk would answer a store with a fatal signal. After any
 * failure a plain write either succeeds, or gives the reason in this thread's errno. */
bool ram_disk_write(int file, const char *bytes, int64_t count, int64_t offset)
{
    struct copying job = {file, bytes, offset, offset + count,
                          .failed = fallocate(file, 0, offset, count) != 0};
    if (!job.failed)
        threads_each((int)((job.end - 1) / PIECE - offset / PIECE + 1), copy_piece, &job);
    return !job.failed || write_fully(file, bytes, count, offset);
}
