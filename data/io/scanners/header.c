#include "data/io/scanners/scanner.h"

#include <stdio.h>
#include <string.h>

struct search {
    const char *key;
    char section[64]; /* empty until it is known */
    struct header_value value;
};

static sartre_status consider(void *context, struct ini_entry entry, struct error *error)
{
    (void)error;
    struct search *search = context;
    struct header_value *value = &search->value;
    if (strcasecmp(entry.name, search->key) != 0 ||
        (search->section[0] && strcasecmp(entry.section, search->section) != 0))
        return SARTRE_OK;
    value->contradicted |= value->found && strcmp(entry.value, value->text) != 0;
    value->found = true;
    snprintf(value->text, sizeof value->text, "%s", entry.value);
    snprintf(search->section, sizeof search->section, "%s", entry.section);
    return SARTRE_OK;
}

struct header_value header_text(const struct header *header, const char *key)
{
    struct search search = {.key = key};
    snprintf(search.section, sizeof search.section, "%s", header->section ? header->section : "");
    const char *bracket = *key == '[' ? strchr(key, ']') : NULL;
    if (bracket) {
        snprintf(search.section, sizeof search.section, "%.*s", (int)(bracket - key - 1), key + 1);
        search.key = bracket + strlen("] ");
    }
    ini_visit(header->text, consider, &search);
    return search.value;
}

bool header_says(const struct header *header, const char *key, const char *word)
{
    return strncasecmp(header_text(header, key).text, word, strlen(word)) == 0;
}

struct long_path header_beside(const struct header *header, const char *name, const char *suffix)
{
    struct long_path path;
    const int folder = (int)(base_name(header->path) - header->path);
    snprintf(path.text, sizeof path.text, "%.*s%s%s", folder, header->path, name, suffix);
    return path;
}

struct header_value header_stem(const struct header *header)
{
    struct header_value stem = {.found = true};
    const char *name = base_name(header->path);
    snprintf(stem.text, sizeof stem.text, "%.*s", (int)(strrchr(name, '.') - name), name);
    return stem;
}

sartre_status header_number(const struct header *header, const char *key, const char *option,
                            double *number, struct error *error)
{
    struct header_value value = header_text(header, key);
    char *unit = strstr(value.text, " mm");
    if (unit && !unit[strlen(" mm")])
        *unit = 0;
    if (!value.text[0] && !option)
        return SARTRE_OK;
    if (!value.found)
        return REFUSE(error, "%s: has no '%s'; check that it is the scanner's file, or give %s",
                      header->path, key, option);
    if (value.contradicted)
        return REFUSE(error, "%s: has two values of '%s'; remove one", header->path, key);
    struct table table = {0};
    sartre_status status =
        table_parse(value.text, COMMA_IS_DECIMAL, header->path, &table, NULL, error);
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
