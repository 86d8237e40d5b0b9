/* The bar that gives a picture's lengths, and the grey scale that gives its values. */
#include "data/io/preview/canvas.h"

#include <stdio.h>

/* The largest number up to `most` that is 1, 2 or 5 times a power of ten. */
static double round_number(double most, int *exponent)
{
    *exponent = (int)floor(log10(most));
    const double power = pow(10, *exponent);
    return power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
}

struct scale_bar scale_bar_within(const struct canvas *canvas, int room, double pixel,
                                  bool in_pixels)
{
    int exponent;
    const double length = round_number(room * pixel, &exponent);
    struct scale_bar bar = {.length = (int)lround(length / pixel)};
    if (in_pixels)
        snprintf(bar.label, sizeof bar.label, "%.*f pixel%s", MAX(-exponent, 0), length,
                 length == 1 ? "" : "s");
    else if (exponent >= 0)
        snprintf(bar.label, sizeof bar.label, "%.0f mm", length);
    else
        snprintf(bar.label, sizeof bar.label, "%.*f um", MAX(-exponent - 3, 0), 1000 * length);
    bar.width = bar.length + canvas->type / 2 + text_width(canvas, bar.label);
    return bar;
}

void canvas_draw_scale_bar(const struct canvas *canvas, int left, int top,
                           const struct scale_bar *bar)
{
    const int type = canvas->type;
    canvas_fill(canvas,
                (struct rectangle){left, top + type / 3, bar->length, type - 2 * (type / 3)},
                BLACK);
    canvas_write(canvas, left + bar->length + type / 2, top, bar->label);
}

/* From the strip's left to its labels: the strip, a tick and a space. */
static int label_indent(const struct canvas *canvas)
{
    return 2 * canvas->type;
}

struct grey_scale grey_scale_of(const struct canvas *canvas, struct grey_window window,
                                bool in_pixels)
{
    /* A step is then from 0.14 to 0.35 of the range, which gives 2 to 8 ticks. */
    const double range = (double)window.high - window.low, slack = 1e-6;
    const bool has_range = range > 0 && isfinite(range);
    int exponent = 0;
    const double step = has_range ? round_number(0.35 * range, &exponent) : 0;
    const double first = has_range ? ceil((window.low - slack * range) / step) : 0;
    struct grey_scale scale = {.unit = in_pixels ? "1/pixel" : "1/mm"};
    scale.width = text_width(canvas, scale.unit);
    for (bool more = true; more && scale.count < COUNT(scale.ticks); scale.count++) {
        const double value = has_range ? (first + scale.count) * step : window.low;
        char *label = scale.ticks[scale.count].label;
        if (has_range && exponent >= -6 && fabs(value) < 1e7)
            snprintf(label, sizeof scale.ticks->label, "%.*f", MAX(-exponent, 0), value);
        else
            snprintf(label, sizeof scale.ticks->label, "%.*g", has_range ? 9 : 6, value);
        scale.ticks[scale.count].part = has_range ? (value - window.low) / range : 0;
        scale.width = MAX(scale.width, label_indent(canvas) + text_width(canvas, label));
        more = has_range && value + step <= window.high + slack * range;
    }
    return scale;
}

void canvas_draw_grey_scale(const struct canvas *canvas, int left, int top, int height,
                            const struct grey_scale *scale)
{
    const int type = canvas->type, line = MAX(type / 12, 1), width = type + type / 4;
    canvas_write_title(canvas, left, top, scale->unit);
    canvas_fill(canvas, (struct rectangle){left, top, width, height}, BLACK);
    const int inside = height - 2 * line, bottom = top + height - line - 1;
    for (int y = 0; y < inside; y++)
        canvas_fill(canvas, (struct rectangle){left + line, bottom - y, width - 2 * line, 1},
                    (uint8_t)lround((double)WHITE * y / (inside - 1)));
    for (int i = 0; i < scale->count; i++) {
        const int y = bottom - (int)lround(scale->ticks[i].part * (inside - 1));
        canvas_fill(canvas, (struct rectangle){left + width, y - line / 2, type / 3, line}, BLACK);
        canvas_write(canvas, left + label_indent(canvas), y - type / 2, scale->ticks[i].label);
    }
}
