#include "recon/cli/display/scorecard.h"

#include "recon/cli/display/svg.h"

#include <math.h>

void curve_csv(FILE *file, const void *context)
{
    const struct curve *curve = context;
    fputs("iteration,seconds,residual,error,rmse,psnr,ssim\n", file);
    for (int i = 0; i < curve->count; i++) {
        const struct point *point = &curve->points[i];
        fprintf(file, "%d,%.6g,%.6g,%.6g,%.6g,%.6g,%.6g\n", i + 1, point->seconds, point->residual,
                point->scores.error, point->scores.rmse, point->scores.psnr, point->scores.ssim);
    }
}

enum { WIDTH = 640, HEIGHT = 400, LEFT = 60, RIGHT = 620, TOP = 60, BOTTOM = 350 };

static double decades(const struct point *point, bool residual)
{
    return log10(fmin(fmax(residual ? point->residual : point->scores.error, 1e-9), 1e9));
}

struct axes {
    double low, high; /* decades */
    int count;
};

static double x_of(struct axes axes, int index)
{
    return LEFT + (RIGHT - LEFT) * (index + 0.5) / axes.count;
}

static double y_of(struct axes axes, double decade)
{
    return BOTTOM - (BOTTOM - TOP) * (decade - axes.low) / (axes.high - axes.low);
}

static void draw_series(FILE *file, const struct curve *curve, struct axes axes, bool residual)
{
    const char *colour = residual ? "#D55E00" : "#0072B2";
    fprintf(file, "<polyline fill='none' stroke='%s' stroke-width='2' points='", colour);
    for (int i = 0; i < curve->count; i++)
        fprintf(file, "%.1f,%.1f ", x_of(axes, i),
                y_of(axes, decades(&curve->points[i], residual)));
    fputs("'/>\n", file);
    for (int i = 0; i < curve->count && curve->count <= 50; i++)
        fprintf(file, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", x_of(axes, i),
                y_of(axes, decades(&curve->points[i], residual)), colour);
    const double x = residual ? 280 : LEFT;
    svg_line(file, x, 42, x + 24, 42, colour);
    svg_text(file, x + 30, 46, "", residual ? "residual" : "error from the phantom");
}

void curve_chart(FILE *file, const void *context)
{
    const struct curve *curve = context;
    struct axes axes = {INFINITY, -INFINITY, curve->count};
    for (int i = 0; i < 2 * curve->count; i++) {
        axes.low = fmin(axes.low, floor(decades(&curve->points[i / 2], i % 2)));
        axes.high = fmax(axes.high, floor(decades(&curve->points[i / 2], i % 2)) + 1);
    }
    svg_begin(file, WIDTH, HEIGHT);
    svg_text(file, LEFT, 24, "title", "Convergence, in relative L2");
    for (int decade = (int)axes.low; decade <= axes.high; decade++) {
        for (int digit = 1; digit < (decade < axes.high ? 10 : 2); digit++) {
            const double y = y_of(axes, decade + log10(digit));
            svg_line(file, LEFT, y, RIGHT, y, digit == 1 ? "#999999" : "#eeeeee");
        }
        svg_text(file, LEFT - 6, y_of(axes, decade) + 4, "end", "%g", pow(10, decade));
    }
    const int stride = (curve->count + 9) / 10;
    for (int number = stride; number <= curve->count; number += stride)
        svg_text(file, x_of(axes, number - 1), BOTTOM + 18, "middle", "%d", number);
    svg_text(file, (LEFT + RIGHT) / 2.0, BOTTOM + 38, "middle", "iteration");
    draw_series(file, curve, axes, false);
    draw_series(file, curve, axes, true);
    fputs("</svg>\n", file);
}
