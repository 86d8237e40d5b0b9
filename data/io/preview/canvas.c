#include "data/io/preview/canvas.h"

#include "data/error.h"
#include "data/span.h"

enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 7, DOT = TEXT_HEIGHT / GLYPH_HEIGHT };

/* Each row of a glyph is a number, whose bits are its dots. */
static const struct glyph {
    char letter;
    uint8_t rows[GLYPH_HEIGHT];
} glyphs[] = {
    {'0', {0x0E, 0x11, 0x11, 0x11, 0x11, 0x11, 0x0E}},
    {'1', {0x04, 0x0C, 0x04, 0x04, 0x04, 0x04, 0x0E}},
    {'2', {0x0E, 0x11, 0x01, 0x02, 0x04, 0x08, 0x1F}},
    {'5', {0x1F, 0x10, 0x1E, 0x01, 0x01, 0x11, 0x0E}},
    {'.', {0x00, 0x00, 0x00, 0x00, 0x00, 0x0C, 0x0C}},
    {'e', {0x00, 0x00, 0x0E, 0x11, 0x1F, 0x10, 0x0E}},
    {'i', {0x04, 0x00, 0x0C, 0x04, 0x04, 0x04, 0x0E}},
    {'l', {0x0C, 0x04, 0x04, 0x04, 0x04, 0x04, 0x0E}},
    {'m', {0x00, 0x00, 0x1A, 0x15, 0x15, 0x15, 0x15}},
    {'p', {0x00, 0x00, 0x1E, 0x11, 0x1E, 0x10, 0x10}},
    {'s', {0x00, 0x00, 0x0F, 0x10, 0x0E, 0x01, 0x1E}},
    {'u', {0x00, 0x00, 0x11, 0x11, 0x11, 0x13, 0x0D}},
    {'x', {0x00, 0x00, 0x11, 0x0A, 0x04, 0x0A, 0x11}},
};

void canvas_fill(const struct canvas *canvas, struct box box, uint8_t grey)
{
    for (int y = MAX(box.top, 0); y < MIN(box.top + box.height, canvas->height); y++)
        for (int x = MAX(box.left, 0); x < MIN(box.left + box.width, canvas->width); x++)
            canvas->greys[(int64_t)y * canvas->width + x] = grey;
}

static void draw_glyph(const struct canvas *canvas, int left, int top, const struct glyph *glyph)
{
    for (int y = 0; y < GLYPH_HEIGHT; y++)
        for (int x = 0; x < GLYPH_WIDTH; x++)
            if (glyph->rows[y] >> (GLYPH_WIDTH - 1 - x) & 1)
                canvas_fill(canvas, (struct box){left + x * DOT, top + y * DOT, DOT, DOT}, WHITE);
}

void canvas_write(const struct canvas *canvas, int left, int top, const char *text)
{
    for (; *text; text++, left += (GLYPH_WIDTH + 1) * DOT)
        for (int i = 0; i < COUNT(glyphs); i++)
            if (glyphs[i].letter == *text)
                draw_glyph(canvas, left, top, &glyphs[i]);
}
