#include "recon/settings/values.h"

#include "data/io/scan/scan.h"
#include "data/prep/body/body.h"
#include "data/prep/extent.h"
#include "data/prep/hardening/hardening.h"
#include "exchange/exchange.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Finite numbers with one of the `separators` between them; none if the text is anything else. */
static struct number_list numbers_in(const char *text, const char *separators)
{
    struct number_list list = {.count = 0};
    while (list.count < MAX_WORKERS) {
        char word[64], *end;
        const size_t length = strcspn(text, separators);
        if (length >= sizeof word)
            break;
        *(char *)mempcpy(word, text, length) = 0;
        const double value = strtod(word, &end);
        if (end == word || end[strspn(end, " ")] || !(fabs(value) < 1e30))
            break;
        list.values[list.count++] = value;
        if (!text[length])
            return list;
        text += length + 1;
    }
    return (struct number_list){.count = 0};
}

static bool all_whole(const struct number_list *list, int least)
{
    for (int i = 0; i < list->count; i++) {
        const double value = list->values[i];
        if (value != floor(value) || value < least || value > MAX_DIMENSION)
            return false;
    }
    return list->count > 0;
}

static bool read_switch(const char *text, void *field)
{
    const int answer = choice_index("false|true|no|yes|off|on|0|1", text ? text : "true");
    *(bool *)field = answer % 2 == 1;
    return answer >= 0;
}

static bool read_bytes(const char *text, void *field)
{
    static const char prefixes[] = "KMGT";
    char *unit;
    double bytes = strtod(text, &unit);
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes *= pow(1024, (double)(prefix - prefixes + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if (!(bytes >= 1 && bytes < 1e18) || (*unit && strcasecmp(unit, "B") != 0))
        return false;
    *(int64_t *)field = (int64_t)bytes;
    return true;
}

static bool read_range(const char *text, void *field)
{
    const struct number_list list = numbers_in(text, ":");
    memcpy(field, list.values, 2 * sizeof *list.values);
    return list.count == 2 && list.values[0] != list.values[1];
}

static bool read_window(const char *text, void *field)
{
    const double *ends = field;
    return read_range(text, field) && ends[0] < ends[1];
}

static bool read_series(const char *text, void *field)
{
    const struct number_list list = numbers_in(text, ":");
    const double step = list.count == 3 ? list.values[2] : 0.5;
    const double steps = floor((list.values[1] - list.values[0]) / step + 1e-9);
    if (list.count < 2 || list.count > 3 || !(step > 0 && steps >= 0 && steps < 1000))
        return false;
    *(struct series *)field = (struct series){list.values[0], step, (int)steps + 1};
    return true;
}

static bool read_air(const char *text, void *field)
{
    const struct number_list list = numbers_in(text, ":,");
    struct span *ranges = field;
    bool good = (list.count == 2 || list.count == 4) && all_whole(&list, 0);
    for (int i = 0; i < 4 && good; i += 2) {
        ranges[i / 2] = (struct span){(int)list.values[i], (int)list.values[i + 1]};
        good = i >= list.count || span_count(ranges[i / 2]) > 0;
    }
    return good;
}

static bool read_hardening(const char *text, void *field)
{
    struct hardening *curve = field;
    *curve = (struct hardening){.is_auto = strcasecmp(text, "auto") == 0};
    const char *colon = strchr(text, ':');
    const struct number_list list = numbers_in(text, ",:");
    curve->count = list.count - (colon && list.count > 0);
    if (curve->count == 0 || curve->count > MAX_HARDENING_TERMS)
        return curve->is_auto;
    memcpy(curve->terms, list.values, (size_t)curve->count * sizeof *curve->terms);
    curve->limit = colon ? list.values[curve->count] : 0;
    return !colon || (curve->limit > 0 && !strpbrk(colon + 1, ",:"));
}

static bool read_rows(const char *text, void *field)
{
    const struct number_list list = numbers_in(text, ":");
    if (list.count != 2 || !all_whole(&list, 0) || list.values[0] >= list.values[1])
        return false;
    *(struct span *)field = (struct span){(int)list.values[0], (int)list.values[1]};
    return true;
}

/* A:B, of which either or both may be left out. Returns where it ends, or NULL. */
static const char *read_open_span(const char *text, struct span *span)
{
    long ends[] = {0, MAX_DIMENSION};
    for (int i = 0; i < 2; i++) {
        char *end;
        const long value = strtol(text, &end, 10);
        ends[i] = end > text ? value : ends[i];
        text = end + strspn(end, " ");
        if (i == 0 && *text++ != ':')
            return NULL;
    }
    if (ends[0] < 0 || ends[0] >= ends[1] || ends[1] > MAX_DIMENSION)
        return NULL;
    *span = (struct span){(int)ends[0], (int)ends[1]};
    return text;
}

static bool read_crop(const char *text, void *field)
{
    struct crop *crop = field;
    *crop = (struct crop){0};
    text = read_open_span(text, &crop->rows);
    if (text && *text == ',')
        text = read_open_span(text + 1, &crop->columns);
    return text && !*text;
}

static bool read_raw(const char *text, void *field)
{
    return raw_layout_parse(text, field);
}

/* Sides that are not given become 0. */
static bool read_grid_size(const char *text, void *field)
{
    const struct number_list list = numbers_in(text, "xX");
    if (list.count > 3 || !all_whole(&list, 1))
        return false;
    for (int i = 0; i < 3; i++)
        ((int *)field)[i] = (int)list.values[i];
    return true;
}

static bool read_point(const char *text, void *field)
{
    const struct number_list list = numbers_in(text, ",");
    memcpy(field, list.values, 3 * sizeof *list.values);
    return list.count == 2 || list.count == 3;
}

static bool read_detector(const char *text, void *field)
{
    return numbers_in(text, "xX").count == 2 && read_grid_size(text, field);
}

static bool read_extend(const char *text, void *field)
{
    const int word = choice_index("auto|none|0", text);
    const struct number_list list = numbers_in(text, "");
    *(int *)field = word == 0 ? EXTEND_AUTO : all_whole(&list, 1) ? (int)list.values[0] : 0;
    return word >= 0 || all_whole(&list, 1);
}

static bool read_width(const char *text, void *field)
{
    const int word = choice_index("auto|none", text);
    const struct number_list list = numbers_in(text, "");
    const bool is_length = list.count == 1 && list.values[0] >= 1e-12 && list.values[0] <= 1e12;
    *(double *)field = is_length ? list.values[0] : word == 0 ? WIDTH_AUTO : WIDTH_NONE;
    return word >= 0 || is_length;
}

static bool read_devices(const char *text, void *field)
{
    struct number_list *list = field;
    *list = numbers_in(text, ",");
    if (strcasecmp(text, "all") == 0)
        list->count = DEVICES_ALL;
    return list->count == DEVICES_ALL || all_whole(list, 0);
}

static bool read_weights(const char *text, void *field)
{
    struct number_list *list = field;
    *list = numbers_in(text, ",");
    bool good = list->count > 0;
    for (int i = 0; i < list->count; i++)
        good &= list->values[i] > 0;
    return good;
}

static bool read_strategy(const char *text, void *field)
{
    *(const struct strategy **)field = strategy_named(text);
    return strategy_named(text) || strcasecmp(text, "auto") == 0;
}

/* A kind with no `read` is a number from `low` to `high`, or else the `word` for a `meaning`. */
static const struct kind {
    const char *expected;
    bool (*read)(const char *text, void *field);
    double low, high;
    const char *word;
    double meaning;
    bool is_whole; /* and so an int, and not a double */
} kinds[] = {
    [VALUE_SWITCH] = {"no value, or else true or false", .read = read_switch},
    [VALUE_COUNT] = {"a whole number from 1 to 1000000", .low = 1, MAX_DIMENSION, .is_whole = true},
    [VALUE_INDEX] = {"a whole number from 0 to 1000000", .high = MAX_DIMENSION, .is_whole = true},
    [VALUE_NUMBER] = {"a number, such as 12.5", .low = -INFINITY, INFINITY},
    [VALUE_POSITIVE] = {"a positive number, such as 12.5", .low = 1e-12, 1e12},
    [VALUE_RELAX] = {"a number above 0 and below 2, beyond which the iteration diverges",
                     .low = 1e-12, 2 - DBL_EPSILON},
    [VALUE_FRACTION] = {"a fraction from 0 to below 1, such as 0.01", .high = 1 - DBL_EPSILON / 2},
    [VALUE_PART] = {"a fraction from 0.01 to 1, such as 0.5", .low = 0.01, 1},
    [VALUE_DECAY] = {"0 or more, such as 0.1", .high = INFINITY},
    [VALUE_WEIGHT] = {"auto, or a weight of 0 or more in 1/mm", .high = INFINITY, "auto",
                      WEIGHT_AUTO},
    [VALUE_METAL] = {"auto, or a positive attenuation in 1/mm", .low = 1e-12, 1e12, "auto",
                     METAL_AUTO},
    [VALUE_WHITE] = {"auto, or a positive number", .low = 1e-12, 1e12, "auto", WHITE_AUTO},
    [VALUE_LOW] = {"a number, or none", .low = -INFINITY, INFINITY, "none", -INFINITY},
    [VALUE_HIGH] = {"a number, or none", .low = -INFINITY, INFINITY, "none", INFINITY},
    [VALUE_BANDWIDTH] = {"a positive number, such as 12.5", .low = 1e-12, 1e12},
    [VALUE_LATENCY] = {"0 or more microseconds, such as 0.5", .high = INFINITY},
    [VALUE_BYTES] = {"a size, such as 4096, 256K or 1.5G", .read = read_bytes},
    [VALUE_RANGE] = {"two angles, such as 0:360", .read = read_range},
    [VALUE_WINDOW] = {"a value and a larger one, such as 0:0.05", .read = read_window},
    [VALUE_CENTER] = {"auto, or a column such as 295.5", .low = -INFINITY, INFINITY, "auto", NAN},
    [VALUE_TILT] = {"an angle between -45 and 45", .low = -45 + 1e-14, 45 - 1e-14},
    [VALUE_TILT_AUTO] = {"auto, or an angle between -45 and 45", .low = -45 + 1e-14, 45 - 1e-14,
                         "auto", NAN},
    [VALUE_ROW] = {"auto, or a row such as 511.5", .low = -INFINITY, INFINITY, "auto", NAN},
    [VALUE_LEAN] = {"an angle from -85 to 85, where 0 is an ordinary scan", .low = -85, 85},
    [VALUE_POINT] = {"two or three coordinates, such as 2.5,-1,0", .read = read_point},
    [VALUE_SERIES] =
        {"a first and a last centre and perhaps a step, such as 290:300:0.5, for up to 1000 slices",
         .read = read_series},
    [VALUE_AIR] = {"one or two ranges of columns, such as 0:30 or 0:30,480:510", .read = read_air},
    [VALUE_HARDENING] =
        {"auto, or up to 6 coefficients and perhaps a limit, such as 1,0.05 or 1,0.05:2.5",
         .read = read_hardening},
    [VALUE_ROWS] = {"a first row and a larger end row, such as 100:110", .read = read_rows},
    [VALUE_CROP] = {"rows and then columns, such as 10:200,30:480 or 10:200 or :,30:480",
                    .read = read_crop},
    [VALUE_RAW] = {"a size, a type such as uint16, int32 or float32be, and perhaps the bytes of a "
                   "header, such as 2048x1536:uint16 or 2048x1536:uint16:512",
                   .read = read_raw},
    [VALUE_GRID_SIZE] = {"512 or 512x512x100, each from 1 to 1000000", .read = read_grid_size},
    [VALUE_DETECTOR] = {"columns and rows, such as 512x400", .read = read_detector},
    [VALUE_EXTEND] = {"auto, none or a number of voxels", .read = read_extend},
    [VALUE_WIDTH] = {"auto, none or a positive length", .read = read_width},
    [VALUE_DEVICES] = {"all, or up to 64 indices from 'sartre devices', such as 0,1",
                       .read = read_devices},
    [VALUE_WEIGHTS] = {"a positive number for each device, such as 2,1", .read = read_weights},
    [VALUE_STRATEGY] = {.read = read_strategy},
};

static bool read_number(enum value_kind which, const char *text, void *field)
{
    const struct kind *kind = &kinds[which];
    const bool is_word = kind->word && strcasecmp(text, kind->word) == 0;
    const struct number_list list = numbers_in(text, "");
    const double number = is_word ? kind->meaning : list.count == 1 ? list.values[0] : NAN;
    if (!is_word && !(number >= kind->low && number <= kind->high))
        return false;
    if (kind->is_whole)
        *(int *)field = (int)number;
    else if (which == VALUE_LATENCY)
        *(double *)field = fmax(number * 1e-6, DBL_MIN); /* 0 would mean not stated */
    else
        *(double *)field = which == VALUE_BANDWIDTH ? number * 1e9 : number;
    return !kind->is_whole || number == floor(number);
}

int choice_index(const char *choices, const char *text)
{
    for (int index = 0; *choices; index++, choices += *choices == '|') {
        const size_t length = strcspn(choices, "|");
        if (length == strlen(text) && strncasecmp(choices, text, length) == 0)
            return index;
        choices += length;
    }
    return -1;
}

const char *value_parse(const struct option *option, const char *text, void *field)
{
    const struct kind *kind = &kinds[option->kind];
    const char *expected = kind->expected ? kind->expected : option->value;
    if (kind->read)
        return kind->read(text, field) ? NULL : expected;
    if (kind->expected)
        return read_number(option->kind, text, field) ? NULL : expected;
    const int choice = choice_index(option->value, text);
    if (option->kind == VALUE_PATH || option->kind == VALUE_WORD)
        *(const char **)field = text;
    else if (option->kind == VALUE_OR_FILE)
        *(int *)field = choice_index(option->value, choice < 0 ? "FILE" : text);
    else
        *(int *)field = choice + (option->kind == VALUE_STATED);
    return choice >= 0 || option->kind == VALUE_PATH || option->kind == VALUE_OR_FILE ? NULL
                                                                                      : expected;
}

bool option_takes_path(const struct option *option, const char *text)
{
    return option->kind == VALUE_PATHS ||
           (option->value && (strstr(option->value, "FILE") || strstr(option->value, "FOLDER")) &&
            (!islower((unsigned char)*option->value) || choice_index(option->value, text) < 0));
}
