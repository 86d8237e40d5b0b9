#include "data/io/text/text.h"

#include "data/span.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 64 << 20 };

/* A pipe does not tell its size, so the text grows until the file ends or passes the limit. */
sartre_status text_read(const char *path, char **text, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return REFUSE(error, "%s: %s; check the path", path, strerror(errno));
    size_t size = 0;
    *text = NULL;
    sartre_status status = SARTRE_OK;
    for (size_t room = 0; size == room && size <= MAX_TEXT_BYTES;) {
        room = MIN(4 * room + 4096, MAX_TEXT_BYTES + 1);
        char *larger = realloc(*text, room + 1);
        if (!larger)
            ATTEMPT(FAIL(error, "%s: out of host memory for its text", path));
        *text = larger;
        size += fread(larger + size, 1, room - size, file);
        larger[size] = 0;
    }
    if (ferror(file))
        ATTEMPT(REFUSE(error, "%s: %s; check the path", path, strerror(errno)));
    if (size > MAX_TEXT_BYTES)
        ATTEMPT(REFUSE(error, "%s: is over the limit of %s for a text file; check the path", path,
                       size_text(MAX_TEXT_BYTES).text));
    if (strlen(*text) != size)
        ATTEMPT(REFUSE(error, "%s: is not UTF-8 text (UTF-16, or a binary file); save it as UTF-8",
                       path));
clean_up:
    fclose(file);
    return status;
}
