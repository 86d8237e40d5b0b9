#include "tests/compound_files.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SECTOR = 4096, MINI = 64, LINKS = SECTOR / 4, MOST_ENTRIES = 256, FAT = -3, END = -2 };
enum { FOLDER = 1, STREAM = 2, ROOT = 5 };

struct entry {
    uint16_t name[32], name_bytes;
    uint8_t type, black;
    int32_t left, right, child;
    uint32_t unused[9];
    int32_t start;
    uint64_t size;
};

/* Sectors of one size, and the table that chains them. */
struct heap {
    size_t unit;
    int used;
    int32_t links[LINKS];
    char bytes[LINKS * SECTOR];
};

struct file {
    struct heap large, small;
    struct entry entries[MOST_ENTRIES];
    int count;
};

static int32_t store(struct heap *heap, const void *bytes, size_t size)
{
    const int first = heap->used, count = (int)((size + heap->unit - 1) / heap->unit);
    if (size == 0 || first + count > LINKS)
        return END;
    memcpy(heap->bytes + (size_t)first * heap->unit, bytes, size);
    heap->used += count;
    for (int i = first; i < heap->used; i++)
        heap->links[i] = i + 1 < heap->used ? i + 1 : END;
    return first;
}

/* The members of a folder make a chain, which is a tree that leans wholly to the right. */
static struct entry *add_entry(struct file *file, struct entry *folder, const char *name,
                               uint8_t type)
{
    struct entry *entry = &file->entries[file->count];
    *entry = (struct entry){.name_bytes = (uint16_t)(2 * strlen(name) + 2),
                            .type = type,
                            .black = 1,
                            .left = -1,
                            .right = folder ? folder->child : -1,
                            .child = -1};
    for (int i = 0; name[i]; i++)
        entry->name[i] = (uint8_t)name[i];
    if (folder)
        folder->child = file->count;
    file->count++;
    return entry;
}

bool save_compound(const char *path, const struct saved_stream *streams, int count)
{
    struct file *file = calloc(1, sizeof *file);
    if (!file)
        return false;
    struct heap *large = &file->large, *small = &file->small;
    memset(large->links, -1, SECTOR), memset(small->links, -1, SECTOR);
    large->unit = SECTOR, small->unit = MINI;
    large->links[large->used++] = FAT;
    struct entry *root = add_entry(file, NULL, "Root Entry", ROOT), *folder = NULL;
    for (const struct saved_stream *at = streams; at < streams + count; at++) {
        if (at == streams || strcmp(at->folder, at[-1].folder) != 0)
            folder = add_entry(file, root, at->folder, FOLDER);
        struct entry *entry = add_entry(file, folder, at->name, STREAM);
        entry->start = store(at->size < SECTOR ? small : large, at->bytes, at->size);
        entry->size = at->size;
    }
    root->size = (uint64_t)small->used * MINI;
    root->start = store(large, small->bytes, root->size);
    const int32_t small_links = store(large, small->links, SECTOR);
    const int32_t directory = store(large, file->entries, (size_t)file->count * sizeof *root);
    memcpy(large->bytes, large->links, SECTOR);

    uint32_t header[LINKS] = {0xE011CFD0,
                              0xE11AB1A1,
                              [6] = 0x4003E,
                              0xCFFFE,
                              6,
                              [10] = (uint32_t)(large->used - directory),
                              1,
                              (uint32_t)directory,
                              [14] = SECTOR,
                              (uint32_t)small_links,
                              1,
                              (uint32_t)END};
    memset(header + 20, -1, 108 * sizeof *header);
    FILE *output = fopen(path, "wb");
    bool saved = output && fwrite(header, SECTOR, 1, output) == 1 &&
                 fwrite(large->bytes, SECTOR, (size_t)large->used, output) == (size_t)large->used;
    saved = output && fclose(output) == 0 && saved;
    free(file);
    return saved;
}
