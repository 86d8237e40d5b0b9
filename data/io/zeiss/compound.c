#ifdef HAVE_OLE
#include "data/io/zeiss/compound.h"

#include <errno.h>
#include <libolecf.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Zeiss nests three deep, and has a stream for each view and about a thousand more. */
enum { NAME_BYTES = 160, DEEPEST = 3, MOST_STREAMS = 200000 };

struct stream {
    char name[NAME_BYTES];
    libolecf_item_t *item;
    uint32_t size;
};

/* The library finds a name by walking lists, and minds its case, so the streams have an index. */
struct compound {
    char *path;
    libolecf_file_t *file;
    void *index; /* of tsearch */
    int count, users;
    pthread_mutex_t lock;
};

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(a, b);
}

static void free_stream(void *entry)
{
    struct stream *stream = entry;
    libolecf_item_free(&stream->item, NULL);
    free(stream);
}

static sartre_status damaged(const struct compound *file, struct error *error)
{
    return REFUSE(error, "%s: is not a Zeiss file, or is damaged or cut short; check the file",
                  file->path);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST
static sartre_status index_folder(struct compound *file, libolecf_item_t *folder,
                                  const char *prefix, int depth, struct error *error)
{
    int count = 0;
    libolecf_item_get_number_of_sub_items(folder, &count, NULL);
    for (int i = 0; i < count && depth < DEEPEST; i++) {
        if (++file->count > MOST_STREAMS)
            return REFUSE(error, "%s: has over %d streams; split the scan", file->path,
                          MOST_STREAMS);
        struct stream *stream;
        TRY(ALLOCATE(stream, 1, error));
        char name[NAME_BYTES] = "";
        if (libolecf_item_get_sub_item(folder, i, &stream->item, NULL) == 1) {
            libolecf_item_get_utf8_name(stream->item, (uint8_t *)name, sizeof name - 1, NULL);
            libolecf_item_get_size(stream->item, &stream->size, NULL);
        }
        snprintf(stream->name, sizeof stream->name, "%.100s%s%.50s", prefix, depth ? "/" : "",
                 name);
        struct stream *const *entry = tsearch(stream, &file->index, compare_names);
        const bool is_new = entry && *entry == stream;
        if (!is_new)
            free_stream(stream);
        if (!entry)
            return FAIL(error, "%s: out of host memory for its streams", file->path);
        if (is_new && stream->item)
            TRY(index_folder(file, stream->item, stream->name, depth + 1, error));
    }
    return SARTRE_OK;
}

sartre_status compound_open(struct compound **opened, const char *path, struct error *error)
{
    if (access(path, R_OK) != 0)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    TRY(ALLOCATE(*opened, 1, error));
    struct compound *file = *opened;
    *file = (struct compound){strdup(path), .users = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!file->path || libolecf_file_initialize(&file->file, NULL) != 1)
        return FAIL(error, "%s: out of host memory to open it", path);
    libolecf_item_t *root = NULL;
    if (libolecf_file_open(file->file, path, LIBOLECF_OPEN_READ, NULL) != 1 ||
        libolecf_file_get_root_item(file->file, &root, NULL) != 1)
        return damaged(file, error);
    const sartre_status status = index_folder(file, root, "", 0, error);
    libolecf_item_free(&root, NULL);
    return status;
}

struct compound *compound_share(struct compound *file)
{
    file->users++;
    return file;
}

void compound_close(struct compound *file)
{
    if (!file || --file->users > 0)
        return;
    tdestroy(file->index, free_stream);
    libolecf_file_free(&file->file, NULL);
    free(file->path);
    free(file);
}

static const struct stream *find(struct compound *file, const char *name)
{
    struct stream *const *entry = tfind(name, &file->index, compare_names);
    return entry ? *entry : NULL;
}

int64_t compound_size(struct compound *file, const char *name)
{
    const struct stream *stream = find(file, name);
    return stream ? stream->size : 0;
}

sartre_status compound_read(struct compound *file, const char *name, int64_t offset, int64_t count,
                            void *bytes, struct error *error)
{
    const struct stream *stream = find(file, name);
    if (!stream || offset + count > stream->size)
        return REFUSE(error, "%s: its %s is missing or too short; check the file", file->path,
                      name);
    pthread_mutex_lock(&file->lock);
    const ssize_t got =
        libolecf_stream_read_buffer_at_offset(stream->item, bytes, (size_t)count, offset, NULL);
    pthread_mutex_unlock(&file->lock);
    return got == count ? SARTRE_OK : damaged(file, error);
}
#endif
