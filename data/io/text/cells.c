#include "data/io/text/cells.h"

#include "data/io/text/table.h"
#include "data/span.h"

#include <math.h>
#include <string.h>

/* The length of the blank at `text`, or 0. A separator is no blank. */
static int blank_at(const char *text, char separator)
{
    if (*text == ' ' || *text == '\x1A' || (*text == '\t' && separator != '\t'))
        return 1;
    return strncmp(text, "\u00A0", 2) == 0 ? 2 : strncmp(text, "\uFEFF", 3) == 0 ? 3 : 0;
}

static const char *skip_blanks(const char *text, char separator)
{
    while (blank_at(text, separator))
        text += blank_at(text, separator);
    return text;
}

static bool ends_cell(const char *text, char separator)
{
    return !*text || *text == '\r' || *text == '\n' || *text == separator ||
           (separator == ' ' && blank_at(text, separator));
}

/* Reads the cell at `text`, and returns where it ends. A # after a blank starts a comment. */
static const char *read_cell(const char *text, char separator, struct cell *cell)
{
    const bool quoted = *text == '"';
    const char *at = text + quoted, *end = at;
    *cell = (struct cell){at, 0};
    for (bool inside = quoted; !ends_cell(at, inside ? 0 : separator);) {
        const int blank = blank_at(at, separator);
        if (!inside && at > end && at[0] == '#' && at[1] == ' ') {
            at += strcspn(at, "\r\n");
            break;
        }
        inside ^= quoted && *at == '"';
        at += MAX(blank, 1);
        end = blank || (quoted && at[-1] == '"') ? end : at;
    }
    cell->length = (int)(end - cell->text);
    return at;
}

bool cells_next(struct cell_reader *reader, struct cells *cells)
{
    const char separator = reader->separator;
    for (cells->count = 0; cells->count == 0 && *reader->rest; reader->line++) {
        const char *at = skip_blanks(reader->rest, separator);
        cells->comment = *at == '#' && strncmp(at, "#N/A", 4) != 0;
        at += cells->comment;
        for (int i = 0; i < MOST_CELLS; i++, at++) {
            at = skip_blanks(at, separator);
            if (separator == ' ' && *at == '#')
                break;
            at = read_cell(at, separator, &cells->list[i]);
            const struct cell cell = cells->list[i];
            /* In "Angle (deg)", the unit belongs to the word before it. */
            if (separator == ' ' && i > 0 && cell.length > 0 && strchr("([", *cell.text))
                i--, cells->list[i].length = (int)(at - cells->list[i].text);
            cells->count = cell.length > 0 ? i + 1 : cells->count;
            if (!*at || *at == '\r' || *at == '\n')
                break;
            at += separator == ' ' ? blank_at(at, separator) - 1 : 0;
        }
        at += strcspn(at, "\r\n");
        reader->rest = at + (strncmp(at, "\r\n", 2) == 0 ? 2 : *at != 0);
    }
    return cells->count > 0;
}

/* In how many of these lines the separator parts off a number. */
static int lines_parted(const char *text, char separator)
{
    struct cell_reader reader = {text, separator, 0};
    int lines = 0;
    for (struct cells cells; cells_next(&reader, &cells);) {
        bool numeric = false;
        for (int i = 0; i < cells.count && !numeric; i++)
            numeric = !isnan(cells_number(&cells, i));
        lines += numeric && cells.count > 1 && !cells.comment;
    }
    return lines;
}

struct cell_reader cells_begin(const char *text)
{
    enum { SAMPLED_BYTES = 16384 };
    const size_t length = strlen(text);
    const char *sample = text + length - MIN(length, SAMPLED_BYTES);
    struct cell_reader reader = {text, ' ', 0};
    /* Names and times hold blanks, and numbers commas, so the earlier separators are preferred. */
    int most = 0;
    for (const char *separator = "\t;|, "; *separator; separator++) {
        const int lines = lines_parted(sample, *separator);
        if (lines > most + most / 2)
            most = lines, reader.separator = *separator;
    }
    return reader;
}

double cells_number(const struct cells *cells, int column)
{
    if (column >= cells->count)
        return NAN;
    struct cell cell = cells->list[column];
    static const char *const units[] = {"\u00B0", "deg"};
    for (int i = 0; i < COUNT(units); i++) {
        const int length = (int)strlen(units[i]);
        if (cell.length > length &&
            memcmp(cell.text + cell.length - length, units[i], (size_t)length) == 0)
            cell.length -= length + (cell.text[cell.length - length - 1] == ' ');
    }
    double value;
    return table_parse_number(cell.text, (size_t)cell.length, &value) && isfinite(value) ? value
                                                                                         : NAN;
}
