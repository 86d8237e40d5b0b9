/* For each Python function, a TypedDict of its keywords. Each is annotated with its type, its help,
 * and the separators with which a sequence becomes the option's text. */
#include "recon/cli/manual/keywords.h"

#include "recon/job/options.h"

#include <stdio.h>
#include <string.h>

static const struct keywords {
    const char *name;
    int command;
    const char *headings; /* the parts of the help that count, or NULL for all */
    const char *left_out; /* both stand between bars */
} sets[] = {
    {"Reconstruct", FOR_RECONSTRUCT, NULL, "quiet|help"},
    {"ReadScan", FOR_RECONSTRUCT, "Input|Corrections|Geometry (mm and degrees)",
     "bin|metal|center-sweep"},
    {"Operator", FOR_PROJECT, NULL, "config|detector|output|report|force|quiet|help"},
    {"Fbp", FOR_RECONSTRUCT, "Algorithm", NULL},
    {"Phantom", FOR_PHANTOM, NULL, "phantom|output|projections|force|quiet|help"},
};

/* Of the algorithm's settings, those that filtered backprojection takes. */
static bool is_for_fbp(const struct option *option)
{
    return choice_index("filter|cutoff|adaptive-filter|tv|min|max", option->name) >= 0;
}

static const char *separators_of(enum value_kind kind)
{
    switch (kind) {
    case VALUE_GRID_SIZE:
    case VALUE_DETECTOR:
        return "x";
    case VALUE_RANGE:
    case VALUE_WINDOW:
    case VALUE_ROWS:
    case VALUE_SERIES:
        return ":";
    case VALUE_CROP:
    case VALUE_AIR:
        return ",:";
    case VALUE_DEVICES:
    case VALUE_WEIGHTS:
    case VALUE_HARDENING:
    case VALUE_POINT:
        return ",";
    default:
        return "";
    }
}

static const char *type_of(const struct option *option)
{
    if (*separators_of(option->kind))
        return "Numbers";
    if (option->kind == VALUE_PATHS)
        return "Paths | ArrayLike";
    if (option->kind == VALUE_OR_FILE || choice_index("angles|vectors", option->name) >= 0)
        return "Path | ArrayLike";
    switch (option->kind) {
    case VALUE_SWITCH:
        return "bool";
    case VALUE_PATH:
        return "Path";
    case VALUE_COUNT:
    case VALUE_INDEX:
        return "int";
    case VALUE_CHOICE:
    case VALUE_STATED:
    case VALUE_WORD:
    case VALUE_STRATEGY:
    case VALUE_RAW:
        return choice_index(option->value, "on") >= 0 ? "bool | str"
               : choice_index(option->value, "16") >= 0 || choice_index(option->value, "90") >= 0
                   ? "int"
                   : "str";
    default:
        return strchr(option->value, '|') || option->kind == VALUE_BYTES ? "float | str" : "float";
    }
}

/* A JSON string is also one of Python's. */
static void print_string(const char *before, const char *text)
{
    json_t *string = json_string(text ? text : "");
    fputs(before, stdout);
    json_dumpf(string, stdout, JSON_ENCODE_ANY);
    json_decref(string);
}

static void print_set(const struct keywords *set)
{
    printf("\n\nclass %sKeywords(TypedDict, total=False):\n", set->name);
    bool counts = false;
    FOR_OPTIONS (option) {
        if (!option->name)
            counts = !set->headings || choice_index(set->headings, option->help) >= 0;
        if (!option->name || !counts || !(option->commands & set->command) ||
            (set->left_out ? choice_index(set->left_out, option->name) >= 0 : !is_for_fbp(option)))
            continue;
        fputs("    ", stdout);
        for (const char *letter = option->name; *letter; letter++)
            putchar(*letter == '-' ? '_' : *letter);
        printf(": Annotated[%s | None, ", type_of(option));
        print_string("Option(", option->value);
        print_string(", ", option->help);
        print_string(", ", separators_of(option->kind));
        puts(")]");
    }
}

void print_keywords(void)
{
    puts("\"\"\"The functions' keywords. The build makes this from the table of options.\"\"\"\n\n"
         "from typing import Annotated, TypedDict\n\n"
         "from numpy.typing import ArrayLike\n\n"
         "from sartre._options import Numbers, Option, Path, Paths");
    for (int i = 0; i < COUNT(sets); i++)
        print_set(&sets[i]);
}
