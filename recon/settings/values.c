#include "recon/settings/values.h"

#include "data/io/scan/scan.h"
#include "data/prep/corrections.h"
#include "data/prep/extent.h"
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

const char *parse_switch(const struct option *option, const char *text, void *field)
{
    (void)option;
    static const char *const answers[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (int i = 0; i < COUNT(answers); i++)
        if (strcasecmp(text ? text : "true", answers[i]) == 0) {
            *(bool *)field = i % 2;
            return NULL;
        }
    return "no value, or else true or false";
}

const char *parse_path(const struct option *option, const char *text, void *field)
{
    (void)option;
    *(const char **)field = text;
    return NULL;
}

const char *parse_choice(const struct option *option, const char *text, void *field)
{
    const char *choice = option->value;
    for (int index = 0;; index++) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncasecmp(choice, text, length) == 0) {
            *(int *)field = index;
            return NULL;
        }
        if (!choice[length])
            return option->value;
        choice += length + 1;
    }
}

bool option_takes_path(const struct option *option, const char *text)
{
    int word;
    return !option->parse ||
           (option->value && (strstr(option->value, "FILE") || strstr(option->value, "FOLDER")) &&
            (!islower((unsigned char)*option->value) || parse_choice(option, text, &word)));
}

const char *parse_stated(const struct option *option, const char *text, void *field)
{
    const char *expected = parse_choice(option, text, field);
    ++*(int *)field;
    return expected;
}

const char *parse_word(const struct option *option, const char *text, void *field)
{
    *(const char **)field = text;
    return parse_choice(option, text, &(int){0});
}

static bool read_whole(const char *text, int least, int *value)
{
    const struct number_list list = numbers_in(text, "");
    if (all_whole(&list, least))
        *value = (int)list.values[0];
    return all_whole(&list, least);
}

const char *parse_count(const struct option *option, const char *text, void *field)
{
    (void)option;
    return read_whole(text, 1, field) ? NULL : "a whole number from 1 to 1000000";
}

const char *parse_index(const struct option *option, const char *text, void *field)
{
    (void)option;
    return read_whole(text, 0, field) ? NULL : "a whole number from 0 to 1000000";
}

const char *parse_number(const struct option *option, const char *text, void *field)
{
    (void)option;
    const struct number_list list = numbers_in(text, "");
    *(double *)field = list.values[0];
    return list.count == 1 ? NULL : "a number, such as 12.5";
}

const char *parse_positive(const struct option *option, const char *text, void *field)
{
    const bool good = !parse_number(option, text, field) && *(double *)field >= 1e-12;
    return good && *(double *)field <= 1e12 ? NULL : "a positive number, such as 12.5";
}

const char *parse_bandwidth(const struct option *option, const char *text, void *field)
{
    const char *expected = parse_positive(option, text, field);
    *(double *)field *= 1e9;
    return expected;
}

const char *parse_latency(const struct option *option, const char *text, void *field)
{
    const bool good = !parse_number(option, text, field) && *(double *)field >= 0;
    *(double *)field = fmax(*(double *)field * 1e-6, DBL_MIN); /* 0 would mean not stated */
    return good ? NULL : "0 or more microseconds, such as 0.5";
}

const char *parse_bytes(const struct option *option, const char *text, void *field)
{
    (void)option;
    static const char prefixes[] = "KMGT";
    char *unit;
    double bytes = strtod(text, &unit);
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes *= pow(1024, (double)(prefix - prefixes + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if (!(bytes >= 1 && bytes < 1e18) || (*unit && strcasecmp(unit, "B") != 0))
        return "a size, such as 4096, 256K or 1.5G";
    *(int64_t *)field = (int64_t)bytes;
    return NULL;
}

const char *parse_relax(const struct option *option, const char *text, void *field)
{
    const bool good = !parse_positive(option, text, field) && *(double *)field < 2;
    return good ? NULL : "a number above 0 and below 2, beyond which the iteration diverges";
}

const char *parse_fraction(const struct option *option, const char *text, void *field)
{
    const bool good = !parse_number(option, text, field) && *(double *)field >= 0;
    return good && *(double *)field < 1 ? NULL : "a fraction from 0 to below 1, such as 0.01";
}

const char *parse_weight(const struct option *option, const char *text, void *field)
{
    *(double *)field = WEIGHT_AUTO;
    const bool good = strcasecmp(text, "auto") == 0 ||
                      (!parse_number(option, text, field) && *(double *)field >= 0);
    return good ? NULL : "auto, or a weight of 0 or more in 1/mm";
}

static const char *parse_limit(const struct option *option, const char *text, double *field,
                               double none)
{
    *field = none;
    return strcasecmp(text, "none") == 0 || !parse_number(option, text, field)
               ? NULL
               : "a number, or none";
}

const char *parse_low(const struct option *option, const char *text, void *field)
{
    return parse_limit(option, text, field, -INFINITY);
}

const char *parse_high(const struct option *option, const char *text, void *field)
{
    return parse_limit(option, text, field, INFINITY);
}

const char *parse_range(const struct option *option, const char *text, void *field)
{
    (void)option;
    const struct number_list list = numbers_in(text, ":");
    memcpy(field, list.values, 2 * sizeof *list.values);
    return list.count == 2 && list.values[0] != list.values[1] ? NULL : "two angles, such as 0:360";
}

const char *parse_window(const struct option *option, const char *text, void *field)
{
    const double *ends = field;
    return !parse_range(option, text, field) && ends[0] < ends[1]
               ? NULL
               : "a value and a larger one, such as 0:0.05";
}

const char *parse_white(const struct option *option, const char *text, void *field)
{
    *(double *)field = WHITE_AUTO;
    return strcasecmp(text, "auto") == 0 || !parse_positive(option, text, field)
               ? NULL
               : "auto, or a positive number";
}

const char *parse_center(const struct option *option, const char *text, void *field)
{
    struct scan_setup *setup = field;
    setup->center_auto = strcasecmp(text, "auto") == 0;
    setup->orbit.center = NAN;
    return setup->center_auto || !parse_number(option, text, &setup->orbit.center)
               ? NULL
               : "auto, or a column such as 295.5";
}

const char *parse_series(const struct option *option, const char *text, void *field)
{
    (void)option;
    const struct number_list list = numbers_in(text, ":");
    const double step = list.count == 3 ? list.values[2] : 0.5;
    const double steps = floor((list.values[1] - list.values[0]) / step + 1e-9);
    if (list.count < 2 || list.count > 3 || !(step > 0 && steps >= 0 && steps < 1000))
        return "a first and a last centre and perhaps a step, such as 290:300:0.5, for up to 1000 "
               "slices";
    *(struct series *)field = (struct series){list.values[0], step, (int)steps + 1};
    return NULL;
}

const char *parse_tilt(const struct option *option, const char *text, void *field)
{
    struct scan_setup *setup = field;
    setup->tilt_stated = true;
    return !parse_number(option, text, &setup->orbit.tilt) && fabs(setup->orbit.tilt) < 45
               ? NULL
               : "an angle between -45 and 45";
}

const char *parse_decay(const struct option *option, const char *text, void *field)
{
    return !parse_number(option, text, field) && *(double *)field >= 0 ? NULL
                                                                       : "0 or more, such as 0.1";
}

const char *parse_air(const struct option *option, const char *text, void *field)
{
    (void)option;
    const struct number_list list = numbers_in(text, ":,");
    struct span *ranges = field;
    bool good = (list.count == 2 || list.count == 4) && all_whole(&list, 0);
    for (int i = 0; i < 4 && good; i += 2) {
        ranges[i / 2] = (struct span){(int)list.values[i], (int)list.values[i + 1]};
        good = i >= list.count || span_count(ranges[i / 2]) > 0;
    }
    return good ? NULL : "one or two ranges of columns, such as 0:30 or 0:30,480:510";
}

const char *parse_hardening(const struct option *option, const char *text, void *field)
{
    (void)option;
    const struct number_list list = numbers_in(text, ",");
    struct corrections *corrections = field;
    if (list.count == 0 || list.count > COUNT(corrections->hardening))
        return "up to 6 coefficients, such as 1,0.05";
    memcpy(corrections->hardening, list.values, sizeof corrections->hardening);
    corrections->hardening_count = list.count;
    return NULL;
}

const char *parse_rows(const struct option *option, const char *text, void *field)
{
    (void)option;
    const struct number_list list = numbers_in(text, ":");
    if (list.count != 2 || !all_whole(&list, 0) || list.values[0] >= list.values[1])
        return "a first row and a larger end row, such as 100:110";
    *(struct span *)field = (struct span){(int)list.values[0], (int)list.values[1]};
    return NULL;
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

const char *parse_crop(const struct option *option, const char *text, void *field)
{
    (void)option;
    struct crop *crop = field;
    *crop = (struct crop){0};
    text = read_open_span(text, &crop->rows);
    if (text && *text == ',')
        text = read_open_span(text + 1, &crop->columns);
    return text && !*text ? NULL
                          : "rows and then columns, such as 10:200,30:480 or 10:200 or :,30:480";
}

/* The number of sides given, or 0. Those not given become 0. */
static int read_sides(const char *text, int sides[3])
{
    const struct number_list list = numbers_in(text, "xX");
    if (list.count > 3 || !all_whole(&list, 1))
        return 0;
    for (int i = 0; i < 3; i++)
        sides[i] = (int)list.values[i];
    return list.count;
}

const char *parse_grid_size(const struct option *option, const char *text, void *field)
{
    (void)option;
    return read_sides(text, field) > 0 ? NULL : "512 or 512x512x100, each from 1 to 1000000";
}

const char *parse_detector(const struct option *option, const char *text, void *field)
{
    (void)option;
    return read_sides(text, field) == 2 ? NULL : "columns and rows, such as 512x400";
}

const char *parse_extend(const struct option *option, const char *text, void *field)
{
    *(int *)field = strcasecmp(text, "auto") == 0 ? EXTEND_AUTO : 0;
    const bool word = *(int *)field != 0 || strcasecmp(text, "none") == 0 || strcmp(text, "0") == 0;
    return word || !parse_count(option, text, field) ? NULL : "auto, none or a number of voxels";
}

const char *parse_devices(const struct option *option, const char *text, void *field)
{
    (void)option;
    struct number_list *list = field;
    *list = numbers_in(text, ",");
    if (strcasecmp(text, "all") == 0)
        list->count = DEVICES_ALL;
    return list->count == DEVICES_ALL || all_whole(list, 0)
               ? NULL
               : "all, or up to 64 indices from 'sartre devices', such as 0,1";
}

const char *parse_weights(const struct option *option, const char *text, void *field)
{
    (void)option;
    struct number_list *list = field;
    *list = numbers_in(text, ",");
    bool good = list->count > 0;
    for (int i = 0; i < list->count; i++)
        good &= list->values[i] > 0;
    return good ? NULL : "a positive number for each device, such as 2,1";
}

const char *parse_strategy(const struct option *option, const char *text, void *field)
{
    const struct strategy *strategy = strategy_named(text);
    *(const struct strategy **)field = strategy;
    return strategy || strcasecmp(text, "auto") == 0 ? NULL : option->value;
}
