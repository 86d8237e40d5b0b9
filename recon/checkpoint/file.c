#include "recon/checkpoint/file.h"

#include "data/checksum.h"
#include "data/io/files/bytes.h"
#include "data/io/files/placing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char MAGIC[] = "Sartre checkpoint\n";
enum { VERSION = 1, MAX_NUMBERS = 4 * MAX_DIMENSION };

struct preamble {
    char magic[20];
    int32_t version, columns, rows, pages, number_count;
};

/* A run of bytes, which its checksum follows. That starts from the part's number, so a part in the
 * wrong place shows too. */
struct part {
    int64_t offset, bytes;
    uint32_t number;
};

static const struct part PREAMBLE = {0, sizeof(struct preamble), 0};

static struct part after(struct part part, int64_t bytes, int skipped)
{
    return (struct part){part.offset + part.bytes + 4 + skipped * (bytes + 4), bytes,
                         part.number + 1 + (uint32_t)skipped};
}

static struct part numbers_part(const struct checkpoint *checkpoint)
{
    return after(PREAMBLE, INT64_C(8) * checkpoint->number_count, 0);
}

static struct part page_part(const struct checkpoint *checkpoint, int page)
{
    return after(numbers_part(checkpoint),
                 INT64_C(4) * checkpoint->shape.columns * checkpoint->shape.rows, page);
}

static sartre_status damaged(const struct checkpoint *checkpoint, struct error *error)
{
    return REFUSE(error, "%s: is damaged; to start afresh, remove it or name another folder",
                  checkpoint->path);
}

static sartre_status write_part(const struct checkpoint *checkpoint, struct part part,
                                const void *bytes, struct error *error)
{
    const uint32_t sum = checksum(part.number, bytes, part.bytes);
    return write_fully(checkpoint->file, bytes, part.bytes, part.offset) &&
                   write_fully(checkpoint->file, (const char *)&sum, 4, part.offset + part.bytes)
               ? SARTRE_OK
               : cannot_write(checkpoint->path, error);
}

static sartre_status read_part(const struct checkpoint *checkpoint, struct part part, void *bytes,
                               struct error *error)
{
    uint32_t sum = 0;
    return read_fully(checkpoint->file, bytes, part.bytes, part.offset) &&
                   read_fully(checkpoint->file, (char *)&sum, 4, part.offset + part.bytes) &&
                   sum == checksum(part.number, bytes, part.bytes)
               ? SARTRE_OK
               : damaged(checkpoint, error);
}

static const char DRAFT_SUFFIX[] = ".part";

/* A new draft never writes through what has its name, which may be a link. */
static sartre_status open_draft(struct checkpoint *checkpoint, bool is_new, struct error *error)
{
    snprintf(checkpoint->draft, sizeof checkpoint->draft, "%.*s%s", PATH_MAX - 8, checkpoint->path,
             DRAFT_SUFFIX);
    if (is_new)
        unlink(checkpoint->draft);
    checkpoint->file =
        open(checkpoint->draft, O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT | O_EXCL : 0), 0666);
    checkpoint->is_open = checkpoint->file >= 0;
    return checkpoint->is_open ? SARTRE_OK : cannot_write(checkpoint->path, error);
}

static const char WHOLE_NAME[] = "checkpoint.sartre", CHUNK_NAME[] = "checkpoint-%d-%d.sartre";

sartre_status checkpoint_locate(struct checkpoint *checkpoint, const char *folder,
                                struct span slices, bool *exists, struct error *error)
{
    char name[64];
    snprintf(name, sizeof name, CHUNK_NAME, slices.first, slices.end);
    if (snprintf(checkpoint->path, sizeof checkpoint->path, "%s/%s", folder,
                 span_count(slices) > 0 ? name : WHOLE_NAME) > PATH_MAX - 8)
        return REFUSE(error, "--checkpoint: the path is too long; name another folder");
    *exists = name_is_taken(checkpoint->path);
    return SARTRE_OK;
}

/* Empty for the name of any other file. */
static struct span slices_named(const char *name)
{
    char *end, rebuilt[64];
    const long first = strtol(name + strcspn(name, "0123456789"), &end, 10);
    const struct span slices = {(int)first, (int)strtol(end + (*end == '-'), NULL, 10)};
    snprintf(rebuilt, sizeof rebuilt, CHUNK_NAME, slices.first, slices.end);
    return strcmp(name, rebuilt) == 0 && slices.first < slices.end ? slices : (struct span){0, 0};
}

bool is_checkpoint_name(const char *name)
{
    char whole[NAME_MAX + 1];
    snprintf(whole, sizeof whole, "%s", name);
    char *suffix = strrchr(whole, '.');
    if (suffix && strcmp(suffix, DRAFT_SUFFIX) == 0)
        *suffix = 0;
    return strcmp(whole, WHOLE_NAME) == 0 || slices_named(whole).end > 0;
}

sartre_status checkpoint_list(const char *folder, struct paths *files, struct error *error)
{
    struct paths entries = {0};
    sartre_status status =
        is_folder(folder) ? paths_list_folder(&entries, folder, error) : SARTRE_OK;
    for (int i = 0; i < entries.count && status == SARTRE_OK; i++)
        if (is_checkpoint_name(base_name(entries.list[i])))
            status = paths_add(files, error, "%s", entries.list[i]);
    paths_free(&entries);
    return status;
}

struct span checkpoint_first_chunk(const char *folder)
{
    struct span first = {0, 0};
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const struct span slices = slices_named(entry->d_name);
        if (slices.end > 0 && (first.end == 0 || slices.first < first.first))
            first = slices;
    }
    if (entries)
        closedir(entries);
    return first;
}

sartre_status checkpoint_clear(const struct checkpoint *begun, struct error *error)
{
    struct paths files = {0};
    sartre_status status = checkpoint_list(folder_of(begun->path).text, &files, error);
    for (int i = 0; i < files.count && status == SARTRE_OK; i++)
        if (strcmp(base_name(files.list[i]), base_name(begun->draft)) != 0 &&
            unlink(files.list[i]) != 0)
            status = cannot_write(files.list[i], error);
    paths_free(&files);
    return status;
}

/* Some cluster file systems have no locks, and must do without. */
sartre_status checkpoint_claim(struct checkpoint *checkpoint, const char *folder,
                               struct error *error)
{
    const bool made = mkdir(folder, 0777) == 0 || errno == EEXIST;
    checkpoint->folder = made ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    checkpoint->is_claimed = checkpoint->folder >= 0;
    if (checkpoint->is_claimed && flock(checkpoint->folder, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK)
        return REFUSE(error, "%s: is in use by another run; wait for that, or name another folder",
                      folder);
    const sartre_status status = checkpoint->is_claimed ? open_draft(checkpoint, true, error)
                                                        : cannot_write(checkpoint->path, error);
    const bool is_full = errno == ENOSPC || errno == EDQUOT; /* which each save will say */
    checkpoint_close(checkpoint);
    return status == SARTRE_OK || is_full ? SARTRE_OK : SARTRE_BAD_INPUT;
}

void checkpoint_release(struct checkpoint *checkpoint)
{
    checkpoint_close(checkpoint);
    if (checkpoint->is_claimed)
        close(checkpoint->folder);
    checkpoint->is_claimed = false;
}

sartre_status checkpoint_open(struct checkpoint *checkpoint, struct error *error)
{
    checkpoint->file = open(checkpoint->path, O_RDONLY | O_CLOEXEC);
    checkpoint->is_open = checkpoint->file >= 0;
    if (!checkpoint->is_open)
        return REFUSE(error, "%s: %s; check the file", checkpoint->path, strerror(errno));
    struct preamble head;
    TRY(read_part(checkpoint, PREAMBLE, &head, error));
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0)
        return damaged(checkpoint, error);
    if (head.version != VERSION)
        return REFUSE(error,
                      "%s: has format %d, and this Sartre reads only %d; use the one that wrote it",
                      checkpoint->path, head.version, VERSION);
    const double voxels = (double)head.columns * head.rows * head.pages;
    if (MIN(head.columns, head.rows) < 1 || voxels < 1 || voxels > 1e18 || head.number_count < 0 ||
        head.number_count > MAX_NUMBERS)
        return damaged(checkpoint, error);
    checkpoint->shape = (struct image){head.columns, head.rows, head.pages, NULL};
    checkpoint->number_count = head.number_count;
    if (lseek(checkpoint->file, 0, SEEK_END) != page_part(checkpoint, head.pages).offset)
        return damaged(checkpoint, error);
    TRY(ALLOCATE(checkpoint->numbers, head.number_count, error));
    return read_part(checkpoint, numbers_part(checkpoint), checkpoint->numbers, error);
}

sartre_status checkpoint_get(const struct checkpoint *checkpoint, int page, float *values,
                             struct error *error)
{
    return read_part(checkpoint, page_part(checkpoint, page), values, error);
}

sartre_status checkpoint_begin(struct checkpoint *checkpoint, struct image shape,
                               const double *numbers, int number_count, struct error *error)
{
    struct preamble head = {"", VERSION, shape.columns, shape.rows, shape.pages, number_count};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    checkpoint->shape = shape;
    checkpoint->number_count = number_count;
    TRY(open_draft(checkpoint, true, error));
    TRY(write_part(checkpoint, PREAMBLE, &head, error));
    return write_part(checkpoint, numbers_part(checkpoint), numbers, error);
}

sartre_status checkpoint_join(struct checkpoint *checkpoint, struct image shape, int number_count,
                              struct error *error)
{
    checkpoint->shape = shape;
    checkpoint->number_count = number_count;
    const sartre_status status = open_draft(checkpoint, false, error);
    checkpoint->draft[0] = 0; /* it is not this process's to remove */
    return status;
}

sartre_status checkpoint_put(const struct checkpoint *checkpoint, int page, const float *values,
                             struct error *error)
{
    return write_part(checkpoint, page_part(checkpoint, page), values, error);
}

/* The data reaches the disk first, so that even a power cut leaves the old one or the new. */
sartre_status checkpoint_flush(const struct checkpoint *checkpoint, struct error *error)
{
    return fsync(checkpoint->file) == 0 ? SARTRE_OK : cannot_write(checkpoint->path, error);
}

sartre_status checkpoint_commit(struct checkpoint *checkpoint, bool replaces, struct error *error)
{
    if (replaces ? rename(checkpoint->draft, checkpoint->path) != 0
                 : !move_if_free(checkpoint->draft, checkpoint->path))
        return errno == EEXIST ? FAIL(error, "%s: was taken during the run and is left as it is",
                                      checkpoint->path)
                               : cannot_write(checkpoint->path, error);
    checkpoint->draft[0] = 0;
    return SARTRE_OK;
}

void checkpoint_close(struct checkpoint *checkpoint)
{
    if (checkpoint->is_open)
        close(checkpoint->file);
    if (checkpoint->draft[0])
        unlink(checkpoint->draft);
    free(checkpoint->numbers);
    checkpoint->numbers = NULL;
    checkpoint->is_open = false;
    checkpoint->draft[0] = 0;
}
