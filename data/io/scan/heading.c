#include "data/io/scan/heading.h"

#include "data/error.h"
#include "data/geometry/vec3.h"
#include "data/span.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MICRO "u", "\u00B5", "\u03BC", "micro"
#define DEGREES "deg", "degs", "degree", "degrees", "\u00B0"
#define RADIANS "rad", "rads", "radian", "radians"
#define SHIFTS "shift", "shifts", "offset", "offsets", "drift", "translation", "displacement"

/* A word of a line, or a part of one in camel case. Call next_word for the first. */
struct word {
    const char *line, *end;
    const char *text;
    int length;
};

/* The bytes of the letter at `text`, or 0. The signs for micro and degree are letters. */
static int letter_at(const char *text)
{
    for (const char *const *sign = WORDS("\u00B5", "\u03BC", "\u00B0"); *sign; sign++)
        if (strncmp(text, *sign, 2) == 0)
            return 2;
    return isalpha((unsigned char)*text) != 0;
}

static bool is(struct word word, const char *const *names)
{
    for (; *names; names++)
        if ((int)strlen(*names) == word.length &&
            strncasecmp(word.text, *names, (size_t)word.length) == 0)
            return true;
    return false;
}

static bool next_word(struct word *word)
{
    for (word->text += word->length; word->text < word->end && !letter_at(word->text);)
        word->text++;
    for (word->length = 0; word->text + word->length < word->end;) {
        const char *at = word->text + word->length;
        const bool prefix = is(*word, WORDS("m", "milli", MICRO));
        const bool hump = word->length > 0 && isupper((unsigned char)*at) &&
                          (islower((unsigned char)at[-1]) || islower((unsigned char)at[1]));
        const int bytes = *at == '-' && prefix && word->length > 2 ? 1 : letter_at(at);
        if (bytes == 0 || (hump && !prefix))
            break;
        word->length += bytes;
    }
    return word->length > 0;
}

/* Whether the word is one of the `heads` and then one of the `tails`. */
static bool joins(struct word word, const char *const *heads, const char *const *tails)
{
    for (; *heads; heads++) {
        int length = (int)strlen(*heads);
        if (length > word.length || strncasecmp(word.text, *heads, (size_t)length) != 0)
            continue;
        length += length < word.length && word.text[length] == '-';
        if (is((struct word){.text = word.text + length, .length = word.length - length}, tails))
            return true;
    }
    return false;
}

/* A word that goes with a number describes that and no column: "12 rows", "pitch (mm): 0.1". */
static bool follows_number(struct word word)
{
    const char *at = word.text - (word.text > word.line && word.text[-1] == ' ');
    return at > word.line && isdigit((unsigned char)at[-1]);
}

static bool precedes_number(struct word word)
{
    const char *after = word.text + word.length, *at = after + strspn(after, " )]:=");
    return at > after && at < word.end && isdigit((unsigned char)*at);
}

/* Moves to the next line above the first numbers. Start with `end` at the text. */
static bool next_line(struct word *word)
{
    const char *line = word->end + strspn(word->end, "\r\n"), *first = line;
    *word = (struct word){line, line + strcspn(line, "\r\n"), line, 0};
    while (first < word->end && !isalnum((unsigned char)*first) && !strchr("#/", *first))
        first++;
    return *line && !isdigit((unsigned char)*first);
}

bool names_another_quantity(const char *name)
{
    static const char *const inside[] = {"time", "speed",   "velocity", "temp",
                                         "degC", "\u00B0C", "\u00B0F"};
    for (int i = 0; i < COUNT(inside); i++)
        if (strcasestr(name, inside[i]))
            return true;
    return false;
}

bool names_an_angle(const char *name)
{
    static const char *const inside[] = {"angle",  "theta",  "omega",  "rotation", "degree",
                                         "winkel", "radian", "\u03B8", "\u00B0"};
    static const char *const starts[] = {"rot", "phi", "deg", "mdeg"};
    if (names_another_quantity(name))
        return false;
    for (int i = 0; i < COUNT(inside); i++)
        if (strcasestr(name, inside[i]))
            return true;
    for (const char *at = name; *at; at++)
        for (int i = 0; (at == name || !isalpha((unsigned char)at[-1])) && i < COUNT(starts); i++)
            if (strncasecmp(at, starts[i], strlen(starts[i])) == 0)
                return true;
    return false;
}

static struct angle_scale unit_named(struct word word)
{
    const char *const *names = WORDS(DEGREES, RADIANS);
    const double prefix = is(word, names)                           ? 1
                          : joins(word, WORDS("m", "milli"), names) ? 1e-3
                          : joins(word, WORDS(MICRO), names)        ? 1e-6
                                                                    : 0;
    return (struct angle_scale){prefix,
                                joins(word, WORDS("", "m", "milli", MICRO), WORDS(RADIANS))};
}

/* A heading with two units speaks of a conversion, which may have gone either way. */
struct angle_scale heading_cell_unit(const char *text, int length)
{
    struct angle_scale unit = {0};
    for (struct word word = {text, text + length, text, 0}; next_word(&word);) {
        const struct angle_scale own = unit_named(word);
        if (own.prefix > 0 && unit.prefix > 0 &&
            (own.prefix != unit.prefix || own.radians != unit.radians))
            return (struct angle_scale){0};
        unit = own.prefix > 0 ? own : unit;
    }
    return unit;
}

/* Whether a line is a label, such as "theta_mrad" or "stage angle (mdeg)", and not prose. */
static bool labels_angles(struct word word)
{
    bool names = false, has_others = false, ends_in_unit = false;
    if (word.line + strcspn(word.line, "0123456789\r\n") < word.end)
        return false;
    while (next_word(&word)) {
        char name[32];
        snprintf(name, sizeof name, "%.*s", word.length, word.text);
        const bool is_unit = unit_named(word).prefix > 0;
        names |= !is_unit && names_an_angle(name);
        has_others |= !is_unit && !names_an_angle(name) && !is(word, WORDS("unit", "units", "in"));
        ends_in_unit = is_unit && word.text > word.line && strchr("([", word.text[-1]);
    }
    return !has_others || (names && ends_in_unit);
}

struct angle_scale heading_angle_unit(const char *text)
{
    struct angle_scale unit = {0};
    for (struct word word = {.end = text}; next_line(&word);) {
        const struct angle_scale named = heading_cell_unit(word.line, (int)(word.end - word.line));
        unit = named.prefix > 0 && labels_angles(word) ? named : unit;
    }
    return unit;
}

void angles_rescale(double *angles, int count, struct angle_scale unit, bool as_stored)
{
    const double factor = unit.radians && !as_stored ? unit.prefix / DEGREE : unit.prefix;
    for (int i = 0; unit.prefix > 0 && i < count; i++)
        angles[i] *= factor;
}

/* Beside x, y is the shift in rows. Beside z, it is that in columns. */
enum axis { AXIS_NONE, AXIS_COLUMNS, AXIS_Y, AXIS_Z, AXIS_ROWS };

static enum axis axis_named(struct word word, struct word before)
{
    const char *const *const names[] = {
        [AXIS_COLUMNS] = WORDS("x", "u", "hshift", "col", "cols", "column", "columns", "hor",
                               "horiz", "horizontal", "lateral"),
        [AXIS_Y] = WORDS("y"),
        [AXIS_Z] = WORDS("z"),
        [AXIS_ROWS] = WORDS("v", "row", "rows", "ver", "vert", "vertical", "axial")};
    const char *const *affixes =
        WORDS("", "delta", "off", "trans", "pos", "corr", "px", "pix", SHIFTS);
    /* A comment may speak of X-rays, or of the file's own rows and columns. */
    const bool is_prose =
        strncasecmp(word.text, "x-ray", 5) == 0 ||
        (is(word, WORDS("row", "rows", "column", "columns")) &&
         (follows_number(word) || precedes_number(word) ||
          is(before, WORDS("one", "two", "three", "each", "per", "first", "second", "third"))));
    for (enum axis axis = AXIS_COLUMNS; axis <= AXIS_ROWS && !is_prose; axis++)
        if (joins(word, WORDS("d", "t"), names[axis]) || joins(word, affixes, names[axis]) ||
            joins(word, names[axis], affixes))
            return axis;
    return AXIS_NONE;
}

/* "M" may be an initial and "cm" a centre of mass, unless they stand where a unit does. */
static bool is_length(struct word word, struct word before)
{
    if (is(word, WORDS("m", "cm")))
        return (word.text > word.line && strchr("([/", word.text[-1])) || is(before, WORDS("in"));
    return joins(word, WORDS("", "m", "milli", "centi", "n", "nano", MICRO),
                 WORDS("m", "meter", "meters", "metre", "metres")) ||
           is(word, WORDS("micron", "microns"));
}

/* A line's unit counts if the line names an axis or a shift, or has only units. A title may give
 * other lengths, and one that also says "pixels" may be explaining a conversion. */
static void take_length_unit(struct word word, struct shift_heading *heading)
{
    struct word unit = {0};
    bool about_shifts = false, only_units = true, in_pixels = false, of_pixel = false;
    for (struct word before = word; next_word(&word); before = word) {
        const bool pixels = is(word, WORDS("px", "pix", "pixel", "pixels"));
        const bool size = is(word, WORDS("size", "pitch"));
        const bool length = is_length(word, before);
        if (length && !of_pixel && !follows_number(word) && !precedes_number(word))
            unit = word;
        of_pixel |= size;
        in_pixels = pixels || (in_pixels && !(size && is(before, WORDS("pixel"))));
        about_shifts |= axis_named(word, before) != AXIS_NONE || is(word, WORDS(SHIFTS));
        only_units &= length || pixels || is(word, WORDS("unit", "units", "in"));
    }
    if ((about_shifts || only_units) && (in_pixels || unit.length > 0))
        snprintf(heading->length_unit, sizeof heading->length_unit, "%.*s",
                 in_pixels ? 0 : unit.length, in_pixels ? "" : unit.text);
}

/* The last two axes of one line decide, since a title or a column that numbers the lines may name
 * others. */
struct shift_heading heading_of_shifts(const char *text)
{
    struct shift_heading heading = {0};
    for (struct word word = {.end = text}; next_line(&word);) {
        enum axis earlier = AXIS_NONE, later = AXIS_NONE;
        take_length_unit(word, &heading);
        for (struct word before = word; next_word(&word); before = word) {
            const enum axis axis = axis_named(word, before);
            if (axis != AXIS_NONE && axis != later)
                earlier = later, later = axis;
        }
        if (earlier != AXIS_NONE)
            heading.rows_first = later == AXIS_COLUMNS || (later == AXIS_Y && earlier == AXIS_Z);
    }
    return heading;
}
