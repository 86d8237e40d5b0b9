#include "recon/cli/display/svg.h"

#include <stdarg.h>
#include <string.h>

void svg_begin(FILE *file, int width, int height)
{
    fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
        "font-family='sans-serif' font-size='13'>\n"
        "<style>.title{font-weight:bold;font-size:15px} .faint{fill:#666} .end{text-anchor:end} "
        ".middle{text-anchor:middle}</style>\n<rect width='100%%' height='100%%' fill='white'/>\n",
        width, height, width, height);
}

void svg_text(FILE *file, double x, double y, const char *style, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(file, "<text x='%.1f' y='%.1f' class='%s'>", x, y, style);
    for (const char *c = line; *c; c++) /* a device's name is the driver's text */
        if (strchr("<>&", *c))
            fprintf(file, "&#%d;", *c);
        else
            fputc((unsigned char)*c < ' ' ? ' ' : *c, file);
    fputs("</text>\n", file);
}

void svg_line(FILE *file, double x1, double y1, double x2, double y2, const char *colour)
{
    fprintf(file, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s'/>\n", x1, y1, x2, y2, colour);
}
