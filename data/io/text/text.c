#include "data/io/text/text.h"

#include "data/span.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 64 << 20 };

/* A pipe does not tell its size, so the text grows until the file ends or passes the limit. */
static sartre_status read_all(FILE *file, const char *path, char **text, struct error *error)
{
    size_t size = 0;
    *text = NULL;
    for (size_t room = 0; size == room && size <= MAX_TEXT_BYTES;) {
        room = MIN(4 * room + 4096, MAX_TEXT_BYTES + 1);
        char *larger = realloc(*text, room + 1);
        if (!larger)
            return FAIL(error, "%s: out of host memory for its text", path);
        *text = larger;
        size += fread(larger + size, 1, room - size, file);
        larger[size] = 0;
    }
    if (ferror(file))
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    if (size > MAX_TEXT_BYTES)
        return REFUSE(error, "%s: is over the limit of %s for a text file; check the path", path,
                      size_text(MAX_TEXT_BYTES).text);
    if (strlen(*text) != size)
        return REFUSE(error, "%s: is not UTF-8 text (UTF-16, or a binary file); save it as UTF-8",
                      path);
    return SARTRE_OK;
}

sartre_status text_read(const char *path, char **text, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    const sartre_status status = read_all(file, path, text, error);
    fclose(file);
    return status;
}
