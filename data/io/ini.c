#include "data/io/ini.h"

#include "data/io/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

struct parse {
    ini_taker *take;
    void *context;
    char *rest, *line; /* in the text */
    int number;
    sartre_status status;
    struct error cause;
};

/* inih's buffer is too short for some paths, and it would join an indented line to the one before.
 * So it gets the start of each line, without the indent. */
static char *next_line(char *buffer, int size, void *context)
{
    struct parse *parse = context;
    if (!*parse->rest || parse->status != SARTRE_OK)
        return NULL;
    parse->line = parse->rest + strspn(parse->rest, " \t\f\v");
    char *end = parse->line + strcspn(parse->line, "\r\n");
    parse->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
    *end = 0;
    parse->number++;
    snprintf(buffer, (size_t)size, "%s", parse->line);
    return buffer;
}

static char *bare_value(char *text)
{
    text += strspn(text, " \t");
    char *end = *text && strchr("\"'", *text) ? strchr(text + 1, *text) : NULL;
    if (end) {
        *end = 0;
        return text + 1;
    }
    end = text;
    while (*end && !(strchr(";#", *end) && isspace((unsigned char)end[-1])))
        end++;
    while (end > text && isspace((unsigned char)end[-1]))
        end--;
    *end = 0;
    return text;
}

static int take_line(void *context, const char *section, const char *name, const char *cut_value)
{
    (void)section, (void)cut_value;
    struct parse *parse = context;
    const struct ini_entry entry = {name, bare_value(strpbrk(parse->line, "=:") + 1)};
    parse->status = parse->take(parse->context, entry, &parse->cause);
    return 1;
}

sartre_status ini_read(const char *path, ini_taker *take, void *context, struct error *error)
{
    char *text = NULL;
    struct parse parse = {take, context, .status = text_read(path, &text, error)};
    const sartre_status opened = parse.status;
    parse.rest = text;
    const int flawed =
        opened == SARTRE_OK ? ini_parse_stream(next_line, &parse, take_line, &parse) : 0;
    free(text);
    TRY(opened);
    if (flawed != 0)
        return REFUSE(error, "%s, line %d: is neither 'name = value', a [section] nor a comment",
                      path, flawed);
    if (parse.status != SARTRE_OK)
        error_set(error, "%s, line %d: %s", path, parse.number, parse.cause.message);
    return parse.status;
}
