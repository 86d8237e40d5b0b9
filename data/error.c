#include "data/error.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* File names and build logs may hold line breaks, and a message is one line. */
static void format_line(struct error *line, const char *format, va_list arguments)
{
    vsnprintf(line->message, sizeof line->message, format, arguments);
    for (char *c = line->message; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = ' ';
}

void error_set(struct error *error, const char *format, ...)
{
    struct error line; /* an argument may be the message that this one replaces */
    va_list arguments;
    va_start(arguments, format);
    format_line(&line, format, arguments);
    va_end(arguments);
    *error = line;
}

void tell(const struct notes *notes, sartre_message_kind kind, const char *format, ...)
{
    if (!notes || !notes->say)
        return;
    struct error line;
    va_list arguments;
    va_start(arguments, format);
    format_line(&line, format, arguments);
    va_end(arguments);
    notes->say(notes->context, kind, line.message);
}

void *allocate(int64_t count, size_t size, struct error *error)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory)
        error_set(error, "out of host memory for %.3g GiB; make the job smaller",
                  (double)count * (double)size / (1 << 30));
    return memory;
}

static struct size_text rounded_size(int64_t bytes, double (*to_whole)(double))
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    double value = (double)bytes;
    int unit = 0;
    for (; value >= 1024 && unit + 1 < COUNT(units); unit++)
        value /= 1024;
    struct size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0, to_whole(10 * value) / 10,
             units[unit]);
    return size;
}

struct size_text size_text(int64_t bytes)
{
    return rounded_size(bytes, rint);
}

struct size_text need_text(int64_t bytes)
{
    return rounded_size(bytes, ceil);
}

struct length_text length_text(double length, int digits, bool in_pixels)
{
    struct length_text result;
    const char *pixels = fabs(length - 1) < 1e-9 ? "pixel" : "pixels";
    snprintf(result.text, sizeof result.text, "%.*g %s", digits, length, in_pixels ? pixels : "mm");
    return result;
}
