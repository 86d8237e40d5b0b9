#include "data/io/numbering.h"

#include "data/metrics/summary.h"
#include "data/span.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

/* What one field does through the series. */
struct number {
    struct name_field field;
    bool is_long; /* it has three digits or more in some name */
    bool is_time; /* or a date, or a part of either */
    /* In the order of the names: */
    int rises, falls;
    bool goes_by_ones; /* mostly */
    /* Among its values, sorted and without repeats: */
    int distinct, regular; /* how many there are, and how many lie `step` above the one before */
    double step, widest;   /* the least and the greatest difference; some scanners count in tens */
};

static const char *digits_at(const char *path, int place)
{
    for (; place > 0; place--)
        path += strspn(path, DIGITS) + 1;
    return path;
}

static double whole_number(const char *digits)
{
    double value = 0;
    for (; isdigit((unsigned char)*digits); digits++)
        value = fmin(10 * value + (*digits - '0'), 1e30);
    return value;
}

static double value_in(const char *path, struct name_field field)
{
    const char *digits = digits_at(path, field.place);
    double value = whole_number(digits);
    const char *fraction = digits_at(digits, field.decimals > 0);
    for (int i = 0; i < field.decimals; i++)
        value = 10 * value + (isdigit((unsigned char)*fraction) ? *fraction++ - '0' : 0);
    return value < field.dawn ? value + 1e6 : value;
}

static bool are_two_digits(const char *path, int place)
{
    return place >= 0 && strspn(digits_at(path, place), DIGITS) == 2;
}

/* Such as 234017, 20240131, seconds since 1970, or a part of 23-40-17, 2340_17 or 2024-01-31. */
static bool may_be_time(const char *path, int place)
{
    const char *digits = digits_at(path, place);
    const size_t width = strspn(digits, DIGITS);
    const double value = whole_number(digits);
    if (width >= 6)
        return value >= 1e9 || (fmod(value, 100) < 60 && fmod(value, 10000) < 6000);
    if (width == 4)
        return (fabs(value - 2050) < 60 || fmod(value, 100) < 60) && are_two_digits(digits, 1);
    return width == 2 && value < 60 &&
           (are_two_digits(path, place - 1) || are_two_digits(digits, 1));
}

/* `values` is room for a number a file. */
static struct number survey(struct paths files, struct name_field field, double *values)
{
    struct number number = {field, .is_time = !field.decimals, .distinct = 1, .step = INFINITY};
    int ones = 0;
    for (int i = 0; i < files.count; i++) {
        values[i] = value_in(files.list[i], field);
        number.is_time = number.is_time && may_be_time(files.list[i], field.place);
        number.is_long |= strspn(digits_at(files.list[i], field.place), DIGITS) > 2;
        number.rises += i > 0 && values[i] > values[i - 1];
        number.falls += i > 0 && values[i] < values[i - 1];
        ones += i > 0 && values[i] == values[i - 1] + 1;
    }
    number.goes_by_ones = 4 * ones >= 3 * (files.count - 1);
    const struct summary sorted = summarize(values, files.count);
    for (int i = 1; i < files.count; i++) {
        const double step = values[i] - values[i - 1];
        if (step > 0 && step < number.step)
            number.step = step, number.regular = 0;
        number.distinct += step > 0;
        number.regular += step == number.step;
        number.widest = fmax(number.widest, step);
    }
    /* A short count with many leading zeros is no time, but a time can pass midnight. */
    const size_t width = strspn(digits_at(files.list[0], field.place), DIGITS);
    const double hour = width == 2 ? 1 : 10000;
    number.is_time &= width == 2 || sorted.high >= 100;
    if (number.is_time && floor(sorted.high / hour) == 23 && sorted.low < hour)
        for (int i = 1; i < files.count; i++)
            if (values[i] - values[i - 1] > 12 * hour)
                number.field.dawn = values[i];
    return number;
}

/* Joins a number with the digits that follow it, if those are its fraction, as in 12.5, 12,5 or
 * 12p5. After any other mark, as in 012_50, only even steps show that. */
static struct number with_fraction(struct paths files, struct number whole, double *values)
{
    enum { MOST_DECIMALS = 6 };
    struct name_field field = {.place = whole.field.place}, next = {.place = field.place + 1};
    for (int i = 0; i < files.count; i++) {
        const int width = (int)strspn(digits_at(files.list[i], next.place), DIGITS);
        field.decimals = MAX(field.decimals, MIN(width, MOST_DECIMALS));
    }
    if (whole.is_time || field.decimals == 0)
        return whole;
    const struct number part = survey(files, next, values);
    if (part.distinct == 1 || (part.distinct >= whole.distinct && part.goes_by_ones))
        return whole;
    const struct number joined = survey(files, field, values);
    const bool even = joined.distinct == files.count && joined.widest < 2 * joined.step + 1;
    return even || strchr(".,p", digits_at(files.list[0], next.place)[-1]) ? joined : whole;
}

/* Sets varies[place] for each number that differs between the paths, up to their suffixes. */
static void mark_varying(struct paths files, bool *varies)
{
    const char *end = strrchr(files.list[0], '.');
    for (int i = 1; i < files.count; i++) {
        bool *mark = varies;
        for (const char *a = files.list[0], *b = files.list[i]; a <= end;
             a = digits_at(a, 1), b = digits_at(b, 1))
            *mark++ |= whole_number(a) != whole_number(b);
    }
}

/* Numbers that do not mostly rise by one step are no count, but perhaps measurements. */
static bool is_count(const struct number *number)
{
    return !number->is_time && number->distinct > 1 &&
           4 * number->regular >= 3 * (number->distinct - 2);
}

/* Of the numbers that vary: the first; the count with the most regular steps; and the first that
 * climbs, drops and climbs again. One with no `distinct` values was not found. */
struct roles {
    struct number leading, counter, climber;
};

static struct roles find_roles(struct paths files, const bool *varies, int places, double *values)
{
    struct roles roles = {0};
    int varying = 0;
    for (int place = 0; place < places; place++) {
        if (!varies[place])
            continue;
        const struct number number = with_fraction(
            files, survey(files, (struct name_field){.place = place}, values), values);
        place += number.field.decimals > 0;
        if (varying++ == 0)
            roles.leading = number;
        if (is_count(&number) && number.regular > roles.counter.regular)
            roles.counter = number;
        if (roles.climber.distinct == 0 && !number.is_time && number.falls > 0 &&
            number.rises >= 3 * number.falls && 2 * number.rises > files.count)
            roles.climber = number;
    }
    /* Two digits are likelier a count than a time if nothing else varies, as in s01_07. */
    if (varying == 1 && are_two_digits(files.list[0], roles.leading.field.place) &&
        roles.leading.field.dawn == 0)
        roles.counter = roles.leading;
    return roles;
}

static double step_to(struct paths files, int index, struct name_field field)
{
    return value_in(files.list[index], field) - value_in(files.list[index - 1], field);
}

/* A rounded fraction may step by one unit more than usual. */
static int first_gap(struct paths files, const struct number *counter)
{
    int gap = 0, regular = 0;
    for (int i = files.count - 1; i > 0; i--) {
        const double step = step_to(files, i, counter->field);
        regular += step == counter->step;
        if (step > counter->step + (counter->field.decimals > 0) && fmod(step, counter->step) == 0)
            gap = i;
    }
    return 4 * regular >= 3 * (files.count - 2) ? gap : 0;
}

/* Series follow each other as scan1_0007 and scan2_0007 do. Seconds and their fractions climb too,
 * so the count must have three digits, and after a time it must be a plain one. */
static void name_starts(struct paths files, const struct roles *roles, struct name_list *starts)
{
    const struct number *leading = &roles->leading, *counter = &roles->counter;
    const struct number *climber = &roles->climber;
    const bool has_few = (int64_t)leading->distinct * leading->distinct <= files.count;
    if (!climber->is_long || counter->distinct == files.count ||
        !(leading->is_time ? counter->distinct > 0 && counter->goes_by_ones : has_few))
        return;
    for (int i = 0; i < files.count; i++)
        if (i == 0 || step_to(files, i, climber->field) < 0)
            name_list_add(starts, base_name(files.list[i]));
}

int numbering_compare(const struct numbering *numbering, const char *a, const char *b)
{
    const struct name_field key = numbering->key;
    const double ahead = key.decimals > 0 || key.dawn > 0 ? value_in(a, key) - value_in(b, key) : 0;
    return ahead == 0 ? paths_compare(a, b) : ahead < 0 ? -1 : 1;
}

static int compare_files(const void *left, const void *right, void *numbering)
{
    return numbering_compare(numbering, *(char *const *)left, *(char *const *)right);
}

sartre_status numbering_sort(struct paths files, struct numbering *numbering, struct error *error)
{
    *numbering = (struct numbering){0};
    if (files.count < 2)
        return SARTRE_OK;
    paths_sort_from(&files, 0);
    const int places = (int)strlen(files.list[0]);
    bool *varies = NULL;
    double *values = NULL;
    sartre_status status;
    ATTEMPT(ALLOCATE(varies, places, error));
    ATTEMPT(ALLOCATE(values, files.count, error));
    mark_varying(files, varies);
    const struct roles roles = find_roles(files, varies, places, values);
    numbering->key = roles.leading.field;
    qsort_r(files.list, (size_t)files.count, sizeof *files.list, compare_files, numbering);
    numbering->gap = roles.counter.distinct > 0 ? first_gap(files, &roles.counter) : 0;
    name_starts(files, &roles, &numbering->starts);
clean_up:
    free(varies);
    free(values);
    return status;
}
