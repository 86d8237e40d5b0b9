/* What the words above a table of angles or shifts say of its numbers. */
#ifndef DATA_IO_SCAN_HEADING_H
#define DATA_IO_SCAN_HEADING_H

#include <stdbool.h>

/* Such as mrad. Zeros stand for no unit. */
struct angle_scale {
    double prefix; /* 1, or 0.001 for milli */
    bool radians;
};

/* Whether a heading, or the name of a dataset, is one that an angle would have. */
bool names_an_angle(const char *name);

/* Times and temperatures can pass for angles, by their numbers or by their degrees. */
bool names_another_quantity(const char *name);

/* The unit that one column's heading names. "Grad" and "radiograph" name none. */
struct angle_scale heading_cell_unit(const char *text, int length);

/* The unit that the lines above a file's first numbers give its angles. */
struct angle_scale heading_angle_unit(const char *text);

/* Turns angles into degrees. If they are wanted `as_stored`, an option has said whether they are
 * degrees or radians, and only the unit's prefix is applied. */
void angles_rescale(double *angles, int count, struct angle_scale unit, bool as_stored);

struct shift_heading {
    bool rows_first;
    char length_unit[16]; /* such as "mm", or empty */
};

/* Reads the lines above a file's first numbers. */
struct shift_heading heading_of_shifts(const char *text);

#endif
