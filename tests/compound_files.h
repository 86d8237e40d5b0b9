/* OLE2 compound files, written from the format's specification with no library. */
#ifndef TESTS_COMPOUND_FILES_H
#define TESTS_COMPOUND_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* A stream in a folder of the root. Those of one folder must stand together in a list. */
struct saved_stream {
    const char *folder, *name;
    const void *bytes;
    size_t size;
};

/* Up to 4 MB and 250 streams. Returns false if it cannot. */
bool save_compound(const char *path, const struct saved_stream *streams, int count);

#endif
