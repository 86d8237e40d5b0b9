/* The few marks that charts are made of. */
#ifndef RECON_CLI_DISPLAY_SVG_H
#define RECON_CLI_DISPLAY_SVG_H

#include "data/error.h"

#include <stdio.h>

/* The styles are end, middle, faint and title. The caller ends the file with </svg>. */
void svg_begin(FILE *file, int width, int height);
PRINTF_LIKE(5)
void svg_text(FILE *file, double x, double y, const char *style, const char *format, ...);
void svg_line(FILE *file, double x1, double y1, double x2, double y2, const char *colour);

#endif
