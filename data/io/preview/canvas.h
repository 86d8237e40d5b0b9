/* What the pictures are drawn with: slices, lettering and scales, in black on white. */
#ifndef DATA_IO_PREVIEW_CANVAS_H
#define DATA_IO_PREVIEW_CANVAS_H

#include "data/io/preview/picture.h"

enum { BLACK = 0, WHITE = 255 };

/* 8-bit greys, with row 0 at the top. What is drawn outside it is dropped. */
struct canvas {
    int width, height;
    uint8_t *greys;
    int type; /* the height of a digit, which also sets the margins and the lines' thickness */
};

struct rectangle {
    int left, top, width, height;
};

/* Allocates the greys, all white. canvas_encode makes the PNG, and frees them in any case. */
sartre_status canvas_open(struct canvas *canvas, struct error *error);
sartre_status canvas_encode(struct canvas *canvas, struct picture *picture, struct error *error);

void canvas_fill(const struct canvas *canvas, struct rectangle box, uint8_t grey);

/* A picture's pixel in voxels, for a side of so many voxels to have from `least` to `most` pixels.
 * It is a whole number or its inverse, to avoid moiré. */
double voxels_in_pixel(double voxels, int least, int most);

/* Stretches the image's first page over the box, which must lie within the canvas. */
void canvas_draw_slice(const struct canvas *canvas, struct rectangle box, const struct image *slice,
                       struct grey_window window);

/* The font has the digits, ". - + /", and the letters of the words that the pictures use. It draws
 * a u as the prefix for micro. `top` is that of the digits. */
void canvas_write(const struct canvas *canvas, int left, int top, const char *text);
int text_width(const struct canvas *canvas, const char *text);

/* Writes above something that begins at `top`, within the two digits' height before it. */
void canvas_write_title(const struct canvas *canvas, int left, int top, const char *text);

/* A bar that is 1, 2 or 5 times a power of ten long, and its label. */
struct scale_bar {
    int length, width; /* of the bar, and of the whole */
    char label[48];
};

/* `pixel` is the picture's, in mm or, if `in_pixels`, in detector pixels. */
struct scale_bar scale_bar_within(const struct canvas *canvas, int room, double pixel,
                                  bool in_pixels);
void canvas_draw_scale_bar(const struct canvas *canvas, int left, int top,
                           const struct scale_bar *bar);

/* An upright strip from black to white, with round values beside it and their unit above. */
struct grey_scale {
    int width, count;
    const char *unit;
    struct {
        double part; /* of the way from black to white */
        char label[32];
    } ticks[8];
};

enum { GREY_SCALE_LINES = 12 }; /* the least height that its labels need, in digits */

struct grey_scale grey_scale_of(const struct canvas *canvas, struct grey_window window,
                                bool in_pixels);
void canvas_draw_grey_scale(const struct canvas *canvas, int left, int top, int height,
                            const struct grey_scale *scale);

#endif
