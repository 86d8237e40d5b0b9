/* A picture of 8-bit greys to draw on, with row 0 at the top. */
#ifndef DATA_IO_PREVIEW_CANVAS_H
#define DATA_IO_PREVIEW_CANVAS_H

#include <stdint.h>

enum { BLACK = 0, WHITE = 255, TEXT_HEIGHT = 14 };

struct canvas {
    int width, height;
    uint8_t *greys;
};

struct box {
    int left, top, width, height;
};

/* What falls outside the canvas is dropped. */
void canvas_fill(const struct canvas *canvas, struct box box, uint8_t grey);

/* Writes in white. The font has only 0, 1, 2, 5, the point, and the letters of mm, um, pixels. */
void canvas_write(const struct canvas *canvas, int left, int top, const char *text);

#endif
