/* Numbers in a text file as people and spreadsheets save them, between spaces, semicolons or
 * commas, with any line ends, a byte-order mark, comments, blank lines, a heading, quotes or
 * brackets. */
#ifndef DATA_IO_TEXT_TABLE_H
#define DATA_IO_TEXT_TABLE_H

#include "data/error.h"

#include <stdbool.h>

/* What a comma means. The file alone may not show which, so callers try both. */
enum comma { COMMA_SEPARATES, COMMA_IS_DECIMAL };

struct table {
    double *values;
    int count;
    int lines;       /* how many lines hold numbers */
    int columns;     /* the numbers in each such line, or 0 if that varies */
    int heading_end; /* the last line taken for a heading, or 0 */
};

/* One line of numbers, for callers that judge a table line by line. */
struct table_line {
    int number;   /* in the text, from 1 */
    int count;    /* how many numbers it has */
    int indent;   /* empty cells before the first number */
    bool has_gap; /* an empty cell lies between two numbers */
};

/* Parses text into a table. `path` is only for messages. `lines` is optional; a first call without
 * it tells how many there are. */
sartre_status table_parse(const char *text, enum comma comma, const char *path, struct table *table,
                          struct table_line *lines, struct error *error);

/* Like table_parse, for a table that should have at most `numbers` numbers. One with far more is
 * refused without being read to its end. */
sartre_status table_parse_views(const char *text, enum comma comma, const char *path, int numbers,
                                struct table *table, struct error *error);

/* Reads one number, which may have a decimal comma. Returns false if the word is none. */
bool table_parse_number(const char *word, size_t length, double *value);

/* Creates a table with a copy of these numbers. */
sartre_status table_create(struct table *table, const double *values, int lines, int columns,
                           struct error *error);
/* Creates a table of one column: first, first + step, and so on. */
sartre_status table_of_steps(struct table *table, double first, double step, int lines,
                             struct error *error);
void table_free(struct table *table);

/* Whether the table only repeats its first `period` numbers. */
bool table_repeats(const struct table *table, int period);

/* Removes the first column if it only counts the lines, and says whether it did. */
bool table_drop_index(struct table *table);

#endif
