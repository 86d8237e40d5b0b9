#include "data/io/header.h"

#include "data/io/table.h"
#include "data/io/text.h"

#include <ini.h>
#include <stdio.h>
#include <string.h>

sartre_status header_read(struct header *header, const char *path, const char *section,
                          struct error *error)
{
    *header = (struct header){path, section, NULL};
    return text_read(path, &header->text, error);
}

/* inih would take the rest of a long line for a new one, and an indented line for the rest of the
 * one before. So it gets each line without its indent, and cut to its buffer. */
static char *next_line(char *line, int size, void *stream)
{
    const char **rest = stream;
    *rest += strspn(*rest, " \t\f\v\r\n");
    const size_t length = strcspn(*rest, "\r\n");
    snprintf(line, (size_t)size, "%.*s", (int)length, *rest);
    *rest += length;
    return length > 0 ? line : NULL;
}

struct search {
    const char *key;
    char section[64]; /* empty until it is known */
    struct header_value value;
};

static int consider(void *context, const char *section, const char *key, const char *text)
{
    struct search *search = context;
    struct header_value *value = &search->value;
    if (strcasecmp(key, search->key) != 0 ||
        (search->section[0] && strcasecmp(section, search->section) != 0))
        return 1;
    value->contradicted |= value->found && strcmp(text, value->text) != 0;
    value->found = true;
    snprintf(value->text, sizeof value->text, "%s", text);
    snprintf(search->section, sizeof search->section, "%s", section);
    return 1;
}

struct header_value header_text(const struct header *header, const char *key)
{
    struct search search = {.key = key};
    snprintf(search.section, sizeof search.section, "%s", header->section ? header->section : "");
    const char *rest = header->text;
    ini_parse_stream(next_line, &rest, consider, &search); /* lines that are not INI do no harm */
    return search.value;
}

sartre_status header_number(const struct header *header, const char *key, const char *option,
                            double *number, struct error *error)
{
    const struct header_value value = header_text(header, key);
    if (!value.found && !option)
        return SARTRE_OK;
    if (!value.found)
        return REFUSE(error, "%s: has no '%s'; check that it is the scanner's file, or give %s",
                      header->path, key, option);
    if (value.contradicted)
        return REFUSE(error, "%s: has two values of '%s'; remove one", header->path, key);
    struct table table = {0};
    sartre_status status = table_parse(value.text, COMMA_IS_DECIMAL, header->path, &table, error);
    if (status == SARTRE_OK && table.count == 1)
        *number = table.values[0];
    else if (status != SARTRE_FAILED)
        status = REFUSE(error, "%s: '%s' is '%s', which is not one number; correct it",
                        header->path, key, value.text);
    table_free(&table);
    return status;
}

sartre_status header_positive(const struct header *header, const char *key, const char *option,
                              double *number, struct error *error)
{
    TRY(header_number(header, key, option, number, error));
    if (*number <= 0)
        return REFUSE(error, "%s: '%s' is %g, but must be above 0; correct it", header->path, key,
                      *number);
    return SARTRE_OK;
}
