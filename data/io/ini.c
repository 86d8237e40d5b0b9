#include "data/io/ini.h"

#include "data/io/text.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

struct feeder {
    ini_visitor *visit;
    void *context;
    const char *text, *rest;
    struct ini_line line;
};

/* inih would take the rest of a long line for a new one, and an indented line for the rest of the
 * one before. So it gets each line without its indent, and cut to its buffer. */
static char *next_line(char *buffer, int size, void *context)
{
    struct feeder *feeder = context;
    if (!*feeder->rest)
        return NULL;
    const char *start = feeder->rest + strspn(feeder->rest, " \t\f\v");
    const char *end = start + strcspn(start, "\r\n");
    feeder->rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != 0);
    feeder->line.number++;
    feeder->line.offset = start - feeder->text;
    snprintf(buffer, (size_t)size, "%.*s", (int)(end - start), start);
    return buffer;
}

static int pass_line(void *context, const char *section, const char *name, const char *value)
{
    struct feeder *feeder = context;
    feeder->line.section = section;
    feeder->line.name = name;
    feeder->line.value = value;
    if (!feeder->visit(feeder->context, &feeder->line))
        feeder->rest = "";
    return 1;
}

int ini_visit(const char *text, ini_visitor *visit, void *context)
{
    struct feeder feeder = {visit, context, text, .rest = text};
    return ini_parse_stream(next_line, &feeder, pass_line, &feeder);
}

struct parse {
    ini_taker *take;
    void *context;
    char *text;
    int number; /* of the last line taken */
    sartre_status status;
    struct error cause;
};

static char *bare_value(char *text)
{
    text += strspn(text, " \t");
    while (strncmp(text, "\u00A0", 2) == 0) /* as pasted from a web page */
        text += 2 + strspn(text + 2, " \t");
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

/* The value comes from the text itself, since inih's buffer is too short for some paths. */
static bool take_line(void *context, const struct ini_line *line)
{
    struct parse *parse = context;
    char *whole = parse->text + line->offset;
    whole[strcspn(whole, "\r\n")] = 0;
    const struct ini_entry entry = {line->name, bare_value(strpbrk(whole, "=:") + 1)};
    parse->number = line->number;
    parse->status = parse->take(parse->context, entry, &parse->cause);
    return parse->status == SARTRE_OK;
}

sartre_status ini_read(const char *path, ini_taker *take, void *context, struct error *error)
{
    struct parse parse = {take, context, .status = SARTRE_OK};
    const sartre_status opened = text_read(path, &parse.text, error);
    const int flawed = opened == SARTRE_OK ? ini_visit(parse.text, take_line, &parse) : 0;
    free(parse.text);
    TRY(opened);
    if (flawed != 0)
        return REFUSE(error, "%s, line %d: is neither 'name = value', a [section] nor a comment",
                      path, flawed);
    if (parse.status != SARTRE_OK)
        error_set(error, "%s, line %d: %s", path, parse.number, parse.cause.message);
    return parse.status;
}
