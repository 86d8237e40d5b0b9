#include "data/io/text/text.h"

#include <ctype.h>
#include <ini.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = 8192 }; /* twice PATH_MAX */

/* inih's lines hold 199 bytes, too few for some paths. Debian's and Ubuntu's builds have this
 * setting to raise that. It is weak so that Sartre still links with other builds. */
extern int ini_max_line __attribute__((weak)); // NOLINT(readability-redundant-declaration)

static void allow_long_lines(void)
{
    if (&ini_max_line && ini_max_line < LINE_BYTES)
        ini_max_line = LINE_BYTES;
}

struct parse {
    const char *rest;
    ini_taker *take;
    void *context;
    struct error *error; /* NULL unless a person typed the text */
    int line, cut_at;    /* the last line's number, and how many bytes were kept if it was cut */
    sartre_status status;
};

/* inih's fgets. It also ends lines at a lone CR, and drops the indent, which inih would take for
 * the continuation of a value. */
static char *next_line(char *buffer, int size, void *context)
{
    struct parse *parse = context;
    if (!*parse->rest || parse->status != SARTRE_OK)
        return NULL;
    const char *start = parse->rest + strspn(parse->rest, " \t\f\v");
    const char *end = start + strcspn(start, "\r\n");
    parse->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
    parse->line++;
    const int length = snprintf(buffer, (size_t)size, "%.*s", (int)(end - start), start);
    parse->cut_at = length < size ? 0 : size - 1;
    return buffer;
}

static sartre_status take_typed(const struct parse *parse, struct ini_entry entry)
{
    if (parse->cut_at)
        return REFUSE(parse->error, "is over the limit of %d bytes; shorten it", parse->cut_at);
    const char *start = entry.value;
    while (strncmp(start, "\u00A0", 2) == 0) /* a no-break space, as pasted from a web page */
        start += 2 + strspn(start + 2, " \t");
    const bool quoted = *start == '"' || *start == '\'';
    const char *end = quoted ? strchr(start + 1, *start) : start;
    if (!end)
        return REFUSE(parse->error, "its quote is not closed; close it, or give the value on the "
                                    "command line if it holds ' ;', which starts a comment");
    while (!quoted && *end && !(*end == '#' && isspace((unsigned char)end[end > start ? -1 : 1])))
        end++;
    while (!quoted && end > start && isspace((unsigned char)end[-1]))
        end--;
    char value[LINE_BYTES];
    snprintf(value, sizeof value, "%.*s", (int)(end - start) - quoted, start + quoted);
    entry.value = value;
    return parse->take(parse->context, entry, parse->error);
}

static int pass_entry(void *context, const char *section, const char *name, const char *value)
{
    struct parse *parse = context;
    const struct ini_entry entry = {section, name, value};
    parse->status =
        parse->error ? take_typed(parse, entry) : parse->take(parse->context, entry, NULL);
    return 1;
}

/* Returns the number of the first line that is not INI, or 0. */
static int parse_text(struct parse *parse)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, allow_long_lines);
    return ini_parse_stream(next_line, parse, pass_entry, parse);
}

void ini_visit(const char *text, ini_taker *take, void *context)
{
    parse_text(&(struct parse){text, take, context, .status = SARTRE_OK});
}

sartre_status ini_read(const char *path, ini_taker *take, void *context, struct error *error)
{
    char *text = NULL;
    const sartre_status opened = text_read(path, &text, error);
    struct parse parse = {text, take, context, error, .status = SARTRE_OK};
    const int flawed = opened == SARTRE_OK ? parse_text(&parse) : 0;
    free(text);
    TRY(opened);
    if (flawed != 0)
        return REFUSE(error, "%s, line %d: is neither 'name = value', a [section] nor a comment",
                      path, flawed);
    if (parse.status != SARTRE_OK)
        error_set(error, "%s, line %d: %s", path, parse.line, error->message);
    return parse.status;
}
