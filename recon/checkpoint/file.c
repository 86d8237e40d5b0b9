#include "recon/checkpoint/file.h"

#include "data/checksum.h"
#include "data/io/files/bytes.h"
#include "data/io/files/placing.h"
#include "recon/checkpoint/format1.h"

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
enum { VERSION = 2, MAX_HEADER_BYTES = 1 << 27 };

struct preamble {
    char magic[20];
    int32_t version, columns, rows, pages;
    int32_t header_size; /* in bytes or, in format 1, in doubles */
};

/* A run of bytes, which its checksum follows. That starts from the part's number, so a part in the
 * wrong place shows too. */
struct part {
    int64_t offset, bytes;
    uint32_t number;
};

static const struct part PREAMBLE = {0, sizeof(struct preamble), 0};

static struct part header_part(const struct checkpoint_file *file)
{
    return (struct part){PREAMBLE.bytes + 4, file->header_bytes, 1};
}

struct section section_after(struct section section, int64_t records)
{
    return (struct section){section.offset + records * (4 * section.floats + 4),
                            section.first + records, section.floats};
}

static struct part record_part(const struct checkpoint_file *file, struct section section,
                               int64_t record)
{
    section = section_after(section, record);
    return (struct part){header_part(file).offset + file->header_bytes + 4 + section.offset,
                         4 * section.floats, (uint32_t)(2 + section.first)};
}

static sartre_status damaged(const struct checkpoint_file *file, struct error *error)
{
    return REFUSE(error, "%s: is damaged; to start afresh, remove it or name another folder",
                  file->path);
}

static sartre_status write_part(const struct checkpoint_file *file, struct part part,
                                const void *bytes, struct error *error)
{
    const uint32_t sum = checksum(part.number, bytes, part.bytes);
    return write_fully(file->descriptor, bytes, part.bytes, part.offset) &&
                   write_fully(file->descriptor, (const char *)&sum, 4, part.offset + part.bytes)
               ? SARTRE_OK
               : cannot_write(file->path, error);
}

static sartre_status read_part(const struct checkpoint_file *file, struct part part, void *bytes,
                               struct error *error)
{
    uint32_t sum = 0;
    return read_fully(file->descriptor, bytes, part.bytes, part.offset) &&
                   read_fully(file->descriptor, (char *)&sum, 4, part.offset + part.bytes) &&
                   sum == checksum(part.number, bytes, part.bytes)
               ? SARTRE_OK
               : damaged(file, error);
}

static const char DRAFT_SUFFIX[] = ".part";

/* A new draft never writes through what has its name, which may be a link. */
static sartre_status open_draft(struct checkpoint_file *file, bool is_new, struct error *error)
{
    snprintf(file->draft, sizeof file->draft, "%.*s%s", PATH_MAX - 8, file->path, DRAFT_SUFFIX);
    if (is_new)
        unlink(file->draft);
    file->descriptor =
        open(file->draft, O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT | O_EXCL : 0), 0666);
    file->is_open = file->descriptor >= 0;
    return file->is_open ? SARTRE_OK : cannot_write(file->path, error);
}

static const char WHOLE_NAME[] = "checkpoint.sartre", CHUNK_NAME[] = "checkpoint-%d-%d.sartre";

sartre_status checkpoint_locate(struct checkpoint_file *file, const char *folder,
                                struct span slices, bool *exists, struct error *error)
{
    char name[64];
    snprintf(name, sizeof name, CHUNK_NAME, slices.first, slices.end);
    if (snprintf(file->path, sizeof file->path, "%s/%s", folder,
                 span_count(slices) > 0 ? name : WHOLE_NAME) > PATH_MAX - 8)
        return REFUSE(error, "--checkpoint: the path is too long; name another folder");
    *exists = name_is_taken(file->path);
    return SARTRE_OK;
}

struct span checkpoint_chunk_named(const char *name)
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
    return strcmp(whole, WHOLE_NAME) == 0 || checkpoint_chunk_named(whole).end > 0;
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

struct span checkpoint_first_chunk(const char *folder, int slice)
{
    struct span first = {0, 0};
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const struct span slices = checkpoint_chunk_named(entry->d_name);
        if (slices.end > slice && (first.end == 0 || slices.first < first.first))
            first = slices;
    }
    if (entries)
        closedir(entries);
    return first;
}

sartre_status checkpoint_clear(const struct checkpoint_file *begun, struct error *error)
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
sartre_status checkpoint_claim(struct checkpoint_file *file, const char *folder,
                               struct error *error)
{
    const bool made = mkdir(folder, 0777) == 0 || errno == EEXIST;
    file->lock = made ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    file->is_claimed = file->lock >= 0;
    if (file->is_claimed && flock(file->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return REFUSE(error, "%s: is in use by another run; wait for that, or name another folder",
                      folder);
    const sartre_status status =
        file->is_claimed ? open_draft(file, true, error) : cannot_write(file->path, error);
    const bool is_full = errno == ENOSPC || errno == EDQUOT; /* which each save will say */
    checkpoint_close(file);
    return status == SARTRE_OK || is_full ? SARTRE_OK : SARTRE_BAD_INPUT;
}

void checkpoint_release(struct checkpoint_file *file)
{
    checkpoint_close(file);
    if (file->is_claimed)
        close(file->lock);
    file->is_claimed = false;
}

bool checkpoint_recognises(const char *path)
{
    char magic[sizeof MAGIC];
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const bool has_magic =
        read_fully(descriptor, magic, sizeof magic, 0) && memcmp(magic, MAGIC, sizeof MAGIC) == 0;
    if (descriptor >= 0)
        close(descriptor);
    return has_magic;
}

sartre_status checkpoint_open(struct checkpoint_file *file, struct error *error)
{
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    file->is_open = file->descriptor >= 0;
    if (!file->is_open)
        return REFUSE(error, "%s: %s; check the file", file->path, strerror(errno));
    struct preamble head;
    TRY(read_part(file, PREAMBLE, &head, error));
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0 || head.version < 1)
        return damaged(file, error);
    if (head.version > VERSION)
        return REFUSE(
            error,
            "%s: has format %d, and this Sartre reads only up to %d; use the one that wrote it",
            file->path, head.version, VERSION);
    file->version = head.version;
    file->shape = (struct image){head.columns, head.rows, head.pages, NULL};
    file->header_bytes = (int64_t)head.header_size * (head.version == 1 ? 8 : 1);
    file->data_bytes =
        lseek(file->descriptor, 0, SEEK_END) - record_part(file, (struct section){0}, 0).offset;
    const double volume_bytes = (4.0 * head.columns * head.rows + 4) * head.pages;
    if (MIN(MIN(head.columns, head.rows), head.pages) < 1 ||
        volume_bytes > (double)file->data_bytes || file->header_bytes < 0 ||
        file->header_bytes > MAX_HEADER_BYTES)
        return damaged(file, error);
    double *bytes;
    TRY(ALLOCATE(bytes, file->header_bytes / 8 + 1, error));
    if (read_part(file, header_part(file), bytes, error) == SARTRE_OK)
        file->header = file->version == 1
                           ? format1_header(bytes, (int)(file->header_bytes / 8))
                           : json_loadb((char *)bytes, (size_t)file->header_bytes, 0, NULL);
    free(bytes); /* a header that could not be read has no marks, and so counts as damage */
    const double expected = head.version == 1
                                ? volume_bytes
                                : json_number_value(json_object_get(file->header, "data_bytes"));
    const bool has_marks = json_object_size(json_object_get(file->header, "marks")) >= 4;
    return has_marks && expected == (double)file->data_bytes ? SARTRE_OK : damaged(file, error);
}

sartre_status checkpoint_get(const struct checkpoint_file *file, struct section section,
                             int64_t record, float *values, struct error *error)
{
    return read_part(file, record_part(file, section, record), values, error);
}

sartre_status checkpoint_begin(struct checkpoint_file *file, struct image shape, json_t *header,
                               int64_t data_bytes, struct error *error)
{
    const bool is_whole = json_object_set_new(header, "data_bytes", json_integer(data_bytes)) == 0;
    char *text = is_whole ? json_dumps(header, JSON_COMPACT) : NULL;
    json_decref(header);
    if (!text)
        return FAIL(error, "%s: out of host memory while composing it", file->path);
    file->header_bytes = (int64_t)strlen(text);
    struct preamble head = {"",         VERSION,     shape.columns,
                            shape.rows, shape.pages, (int32_t)file->header_bytes};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    sartre_status status;
    ATTEMPT(open_draft(file, true, error));
    if (ftruncate(file->descriptor,
                  record_part(file, (struct section){0}, 0).offset + data_bytes) != 0)
        ATTEMPT(cannot_write(file->path, error));
    ATTEMPT(write_part(file, PREAMBLE, &head, error));
    status = write_part(file, header_part(file), text, error);
clean_up:
    free(text);
    return status;
}

sartre_status checkpoint_join(struct checkpoint_file *file, struct error *error)
{
    const sartre_status status = open_draft(file, false, error);
    file->draft[0] = 0; /* it is not this process's to remove */
    return status;
}

sartre_status checkpoint_put(const struct checkpoint_file *file, struct section section,
                             int64_t record, const float *values, struct error *error)
{
    return write_part(file, record_part(file, section, record), values, error);
}

/* The data reaches the disk first, so that even a power cut leaves the old one or the new. */
sartre_status checkpoint_flush(const struct checkpoint_file *file, struct error *error)
{
    return fsync(file->descriptor) == 0 ? SARTRE_OK : cannot_write(file->path, error);
}

sartre_status checkpoint_commit(struct checkpoint_file *file, bool replaces, struct error *error)
{
    if (replaces ? rename(file->draft, file->path) != 0 : !move_if_free(file->draft, file->path))
        return errno == EEXIST
                   ? FAIL(error, "%s: was taken during the run and is left as it is", file->path)
                   : cannot_write(file->path, error);
    file->draft[0] = 0;
    return SARTRE_OK;
}

void checkpoint_close(struct checkpoint_file *file)
{
    if (file->is_open)
        close(file->descriptor);
    if (file->draft[0])
        unlink(file->draft);
    json_decref(file->header);
    file->header = NULL;
    file->is_open = false;
    file->draft[0] = 0;
}
