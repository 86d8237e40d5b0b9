/* A font of pen strokes, which is smooth at any size and needs no file. */
#include "data/io/preview/canvas.h"

/* In the font's unit, a digit is 10 high and a small letter 7. y runs up from the baseline. */
static const double HEIGHT = 10, PEN = 1.25, SPACING = 2.5;

/* A line from (x0, y0) to (x1, y1) or, if the angles differ, an arc of the ellipse that fills the
 * box with those corners. The angles are in degrees, anticlockwise from the right. */
struct stroke {
    double x0, y0, x1, y1, from, to;
};

// clang-format off
#define LINE(x0, y0, x1, y1) {x0, y0, x1, y1, 0, 0}
static const struct glyph {
    char letter;
    double width;
    struct stroke strokes[5]; /* the rest are zeros */
} glyphs[] = {
    {' ', 1.5, {LINE(0, 0, 0, 0)}},
    {'0', 6, {{0, 0, 6, 10, 0, 360}}},
    {'1', 6, {LINE(3.6, 0, 3.6, 10), LINE(1, 8, 3.6, 10)}},
    {'2', 6, {{0.2, 4.6, 5.8, 10, 165, -40}, LINE(5.14, 5.56, 0.1, 0), LINE(0.1, 0, 6, 0)}},
    {'3', 6, {{0.4, 5.3, 5.6, 10, 155, -100}, {0, 0, 6, 5.3, 90, -160}}},
    {'4', 6, {LINE(4.6, 0, 4.6, 10), LINE(4.6, 10, 0, 3), LINE(0, 3, 6.2, 3)}},
    {'5', 6, {LINE(5.4, 10, 1.1, 10), LINE(1.1, 10, 0.6, 5.3), {-0.2, 0, 6, 6.4, 138, -150}}},
    {'6', 6, {{0, 0, 6, 6.2, 0, 360}, {0, -2, 7.6, 10, 188, 68}}},
    {'7', 6, {LINE(0, 10, 6, 10), LINE(6, 10, 2, 0)}},
    {'8', 6, {{0.4, 5.4, 5.6, 10, 0, 360}, {0, 0, 6, 5.4, 0, 360}}},
    {'9', 6, {{0, 3.8, 6, 10, 0, 360}, {-1.6, 0, 6, 12, 8, -112}}},
    {'.', 0.6, {{0.05, 0, 0.55, 0.5, 0, 360}}},
    {'-', 5, {LINE(0, 4.5, 5, 4.5)}},
    {'+', 5, {LINE(0, 4.5, 5, 4.5), LINE(2.5, 2, 2.5, 7)}},
    {'/', 3.5, {LINE(0, -1, 3.5, 10)}},
    {'c', 5, {{0, 0, 5.8, 7, 45, 315}}},
    {'e', 5.6, {{0, 0, 5.6, 7, 0, 318}, LINE(0, 3.5, 5.6, 3.5)}},
    {'i', 0.4, {LINE(0.2, 0, 0.2, 7), {0, 9.6, 0.4, 10, 0, 360}}},
    {'l', 0.4, {LINE(0.2, 0, 0.2, 10.4)}},
    {'m', 8.8, {LINE(0.2, 0, 0.2, 7), {0.2, 3, 4.4, 7, 180, 0}, LINE(4.4, 5, 4.4, 0), {4.4, 3, 8.6, 7, 180, 0}, LINE(8.6, 5, 8.6, 0)}},
    {'n', 5.2, {LINE(0.2, 0, 0.2, 7), {0.2, 2.4, 5.2, 7, 180, 0}, LINE(5.2, 4.7, 5.2, 0)}},
    {'p', 5.6, {LINE(0, 7, 0, -3), {0, 0, 5.6, 7, 0, 360}}},
    {'r', 3, {LINE(0.2, 0, 0.2, 7), {0.2, 1.6, 5.6, 7, 180, 78}}},
    {'s', 5, {{0.2, 3.6, 4.8, 7, 25, 270}, {0, 0, 5, 3.6, 90, -155}}},
    {'t', 3.2, {LINE(1.2, 9.2, 1.2, 1.6), {1.2, 0, 4.4, 3.2, 180, 285}, LINE(-0.3, 7, 3.2, 7)}},
    {'u', 5.2, {LINE(0, 7, 0, -3), {0, 0, 5, 4.6, 180, 360}, LINE(5, 7, 5, 0)}},
    {'x', 5.2, {LINE(0, 0, 5.2, 7), LINE(0, 7, 5.2, 0)}},
    {'y', 5.6, {LINE(0, 7, 2.8, 0), LINE(5.6, 7, 1.6, -3)}},
    {'z', 5, {LINE(0.2, 7, 5, 7), LINE(5, 7, 0, 0), LINE(0, 0, 5, 0)}},
};
// clang-format on

static const struct glyph *glyph_of(char letter)
{
    for (int i = 0; i < COUNT(glyphs); i++)
        if (glyphs[i].letter == letter)
            return &glyphs[i];
    return &glyphs[0];
}

/* The font's unit in pixels. A digit's height includes the pen's. */
static double unit_of(const struct canvas *canvas)
{
    return canvas->type / (HEIGHT + PEN);
}

/* Darkens each pixel by about the part of it that the pen covers between two points. */
static void draw_segment(const struct canvas *canvas, vec3 a, vec3 b)
{
    const double reach = (PEN * unit_of(canvas) + 1) / 2, dx = b.x - a.x, dy = b.y - a.y;
    const int left = (int)fmax(fmin(a.x, b.x) - reach, 0),
              top = (int)fmax(fmin(a.y, b.y) - reach, 0);
    for (int y = top; y < fmin(fmax(a.y, b.y) + reach, canvas->height); y++)
        for (int x = left; x < fmin(fmax(a.x, b.x) + reach, canvas->width); x++) {
            const double px = x + 0.5 - a.x, py = y + 0.5 - a.y;
            const double along = fmin(fmax((px * dx + py * dy) / (dx * dx + dy * dy), 0), 1);
            const double covered = fmin(reach - hypot(px - along * dx, py - along * dy), 1);
            uint8_t *grey = &canvas->greys[(int64_t)y * canvas->width + x];
            *grey = (uint8_t)lround(fmin(*grey, WHITE * (1 - covered)));
        }
}

/* The pixel that is this part of the way along the stroke, for a glyph whose origin is given. */
static vec3 point_on(const struct stroke *stroke, double part, vec3 origin, double unit)
{
    const bool is_arc = stroke->from != stroke->to;
    const double angle = (stroke->from + part * (stroke->to - stroke->from)) * M_PI / 180;
    const double x = is_arc ? (1 + cos(angle)) / 2 : part, y = is_arc ? (1 + sin(angle)) / 2 : part;
    return (vec3){origin.x + unit * (stroke->x0 + x * (stroke->x1 - stroke->x0)),
                  origin.y - unit * (stroke->y0 + y * (stroke->y1 - stroke->y0)), 0};
}

void canvas_write(const struct canvas *canvas, int left, int top, const char *text)
{
    enum { ARC_PIECES = 48 };
    const double unit = unit_of(canvas);
    vec3 origin = {left + unit * PEN / 2, top + unit * (HEIGHT + PEN / 2), 0};
    for (; *text; text++) {
        const struct glyph *glyph = glyph_of(*text);
        for (int i = 0; i < COUNT(glyph->strokes); i++) {
            const struct stroke *stroke = &glyph->strokes[i];
            const bool is_empty = stroke->x0 == stroke->x1 && stroke->y0 == stroke->y1;
            const int pieces = is_empty ? 0 : stroke->from != stroke->to ? ARC_PIECES : 1;
            for (int j = 0; j < pieces; j++)
                draw_segment(canvas, point_on(stroke, (double)j / pieces, origin, unit),
                             point_on(stroke, (j + 1.0) / pieces, origin, unit));
        }
        origin.x += unit * (glyph->width + SPACING);
    }
}

int text_width(const struct canvas *canvas, const char *text)
{
    double width = PEN - SPACING;
    for (; *text; text++)
        width += glyph_of(*text)->width + SPACING;
    return (int)ceil(width * unit_of(canvas));
}

void canvas_write_title(const struct canvas *canvas, int left, int top, const char *text)
{
    canvas_write(canvas, left, top - 2 * canvas->type, text);
}
