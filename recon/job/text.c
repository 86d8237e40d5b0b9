/* Results as text in memory. */
#include "recon/job/outputs.h"

#include <math.h>

char *json_text(json_t *value, bool indented)
{
    char *bare = json_dumps(value, JSON_INDENT(indented ? 2 : 0) | JSON_REAL_PRECISION(12)), *text;
    if (!bare || asprintf(&text, "%s\n", bare) < 0)
        text = NULL;
    free(bare);
    json_decref(value);
    return text;
}

json_t *number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

char *text_of(text_writer *write, const void *subject)
{
    char *text = NULL;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return NULL;
    write(file, subject);
    const bool failed = ferror(file);
    if (fclose(file) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
