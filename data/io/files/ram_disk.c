#include "data/io/files/ram_disk.h"

#include "data/io/files/bytes.h"
#include "data/span.h"
#include "data/threads.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sched.h>
#include <semaphore.h>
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
    cpu_set_t cores;
    return fstatfs(file, &disk) == 0 && disk.f_type == TMPFS_MAGIC &&
           sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) >= LEAST_CORES;
}

struct copying {
    int file;
    const char *bytes;
    int64_t first, end; /* in the file */
    int pieces;
    sem_t reserved;  /* counts the pieces that have their space, and no thread yet */
    atomic_int next; /* the first of those */
    atomic_bool failed;
};

struct piece {
    int64_t start, first, end; /* in the file. Only the bytes from `first` to `end` are written */
};

static struct piece piece_at(const struct copying *job, int index)
{
    const int64_t start = (job->first / PIECE + index) * PIECE;
    return (struct piece){start, MAX(start, job->first), MIN(start + PIECE, job->end)};
}

/* The space is taken first, because a full disk would answer a store with a fatal signal. That too
 * is for one thread at a time, and goes fastest if it is always the same one. */
static void reserve_pieces(struct copying *job)
{
    for (int i = 0; i < job->pieces; i++) {
        const struct piece piece = piece_at(job, i);
        if (!job->failed && fallocate(job->file, 0, piece.first, piece.end - piece.first) != 0)
            job->failed = true;
        sem_post(&job->reserved);
    }
}

static void copy_piece(struct copying *job)
{
    while (sem_wait(&job->reserved) != 0) /* a signal handler ran */
        continue;
    const struct piece piece = piece_at(job, job->next++);
    char *mapped =
        job->failed ? MAP_FAILED
                    : mmap(NULL, PIECE, PROT_READ | PROT_WRITE, MAP_SHARED, job->file, piece.start);
    if (mapped == MAP_FAILED) {
        job->failed = true;
        return;
    }
    memcpy(mapped + (piece.first - piece.start), job->bytes + (piece.first - job->first),
           (size_t)(piece.end - piece.first));
    munmap(mapped, PIECE);
}

/* Tasks start in order, so the others never wait for one that has no thread. */
static void take_task(void *job, int index)
{
    (index == 0 ? reserve_pieces : copy_piece)(job);
}

/* After any failure a plain write either succeeds, or gives the reason in this thread's errno. */
bool ram_disk_write(int file, const char *bytes, int64_t count, int64_t offset)
{
    struct copying job = {file, bytes, offset, offset + count,
                          .pieces = (int)((offset + count - 1) / PIECE - offset / PIECE + 1)};
    sem_init(&job.reserved, 0, 0);
    threads_each(1 + job.pieces, take_task, &job);
    sem_destroy(&job.reserved);
    return !job.failed || write_fully(file, bytes, count, offset);
}
