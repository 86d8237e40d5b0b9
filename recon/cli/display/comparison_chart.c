/* The comparison as an SVG: bars for what was measured, and below them the modelled speed-ups. */
#include "recon/cli/display/comparison.h"

#include "recon/cli/display/svg.h"

#include <string.h>

enum { WIDTH = 960, BAR_PITCH = 20, LABELS = 250, PANEL = 310, PLOT = 230, PANELS_A_ROW = 3 };

/* Okabe and Ito's colours, which stay apart for colour-blind readers. */
static const char *const colours[PATH_COUNT] = {"#D55E00", "#0072B2", "#E69F00", "#009E73",
                                                "#CC79A7"};

static const char *colour_of(const struct strategy *strategy)
{
    for (int path = 0; strategy && path < PATH_COUNT; path++)
        if (strcmp(strategy_name(strategy), path_names[path]) == 0)
            return colours[path];
    return "#888888";
}

static void draw_bar(FILE *file, const struct trial *trial, double y, double scale)
{
    if (trial->strategy)
        svg_text(file, LABELS - 8, y + 12, "end", "%s, %s, %s", strategy_name(trial->strategy),
                 sync_names[trial->sync], contexts_names[trial->contexts]);
    else
        svg_text(file, LABELS - 8, y + 12, "end", "one device");
    if (!trial->usable) {
        svg_text(file, LABELS, y + 12, "faint", "not possible on these devices");
        return;
    }
    fprintf(file, "<rect x='%d' y='%.1f' width='%.1f' height='15' fill='%s'/>\n", LABELS, y,
            scale * trial->times.seconds.median, colour_of(trial->strategy));
    const double high = LABELS + scale * trial->times.seconds.high;
    svg_line(file, LABELS + scale * trial->times.seconds.low, y + 7.5, high, y + 7.5, "black");
    svg_text(file, high + 6, y + 12, "", "%.3g s%s", trial->times.seconds.median,
             trial->record.usage.exchange.emulated ? " (the emulator's)" : "");
}

static void draw_measured(FILE *file, const struct comparison *comparison)
{
    const struct trials *trials = &comparison->trials;
    const struct device_list *devices = &comparison->job.hardware.devices;
    double longest = trials->reference.times.seconds.high;
    for (int i = 0; i < trials->count; i++)
        longest = fmax(longest, trials->list[i].times.seconds.high);
    svg_text(file, 20, 26, "title", "Measured: seconds an iteration, median and range");
    svg_text(file, 20, 46, "faint", "%d slabs, the first on %s.%s", devices->count,
             devices->entries->name,
             comparison_share_a_device(comparison)
                 ? " They share a device, so this is not multi-GPU scaling."
                 : "");
    for (int i = 0; i <= trials->count; i++)
        draw_bar(file, i ? &trials->list[i - 1] : &trials->reference, 60 + BAR_PITCH * i,
                 (WIDTH - LABELS - 180) / longest);
}

/* A panel's curves are an iteration on each path, and then these. */
enum { CURVE_KERNELS = PATH_COUNT, CURVE_JOB };

static int first_curve(const struct prediction *prediction)
{
    return prediction->iterations > 0 ? 0 : CURVE_JOB;
}

static double speed_up(const struct prediction *prediction, int index, int link, int curve)
{
    const struct scaling *one = prediction->scaling, *many = one + index;
    return curve == CURVE_JOB       ? one->jobs[link].seconds / many->jobs[link].seconds
           : curve == CURVE_KERNELS ? one->kernel_seconds / many->kernel_seconds
                                    : one->seconds[link][curve] / many->seconds[link][curve];
}

static void draw_panel(FILE *file, const struct prediction *prediction, int link, double left,
                       double bottom)
{
    const double unit = (double)PLOT / MAX_PREDICTED_GPUS;
    int step = 1; /* the speed-up from one of the four ticks to the next */
    for (int curve = first_curve(prediction); curve <= CURVE_JOB; curve++)
        for (int i = 0; i < prediction->count; i++)
            step = MAX(step, (int)ceil(speed_up(prediction, i, link, curve) / 4));
    svg_text(file, left + PLOT / 2.0, bottom - PLOT - 8, "middle title", "%s",
             prediction->links[link].name);
    for (int tick = 0; tick <= MAX_PREDICTED_GPUS; tick += 4) {
        svg_line(file, left, bottom - tick * unit, left + PLOT, bottom - tick * unit, "#dddddd");
        svg_text(file, left - 6, bottom - tick * unit + 4, "end", "%d", tick / 4 * step);
        svg_text(file, left + tick * unit, bottom + 16, "middle", "%d", tick);
    }
    svg_text(file, left + PLOT / 2.0, bottom + 32, "middle", "GPUs");
    for (int curve = first_curve(prediction); curve <= CURVE_JOB; curve++) {
        fprintf(file, "<polyline fill='none' stroke='%s' %s points='",
                curve < PATH_COUNT ? colours[curve] : "black",
                curve == CURVE_KERNELS ? "stroke-dasharray='3'" : "stroke-width='2'");
        for (int i = 0; i < prediction->count; i++)
            fprintf(file, "%.1f,%.1f ", left + prediction->scaling[i].gpus * unit,
                    bottom - PLOT * speed_up(prediction, i, link, curve) / (4 * step));
        fputs("'/>\n", file);
    }
}

static void draw_prediction(FILE *file, const struct prediction *prediction, enum sync sync,
                            int top)
{
    svg_text(file, 20, top + 26, "title",
             "Modelled, not measured: speed-up over one GPU with sync %s", sync_names[sync]);
    if (prediction->slowdown != 1)
        svg_text(file, WIDTH - 20, top + 26, "end faint", "kernels %g times slower",
                 prediction->slowdown);
    for (int curve = first_curve(prediction), x = 20; curve <= CURVE_JOB; curve++) {
        if (curve == CURVE_KERNELS) {
            svg_text(file, x, top + 48, "", "- - -  kernels alone, with no exchange");
            x += 270;
            continue;
        }
        fprintf(file, "<rect x='%d' y='%d' width='18' height='4' fill='%s'/>\n", x, top + 42,
                curve < PATH_COUNT ? colours[curve] : "black");
        svg_text(file, x + 24, top + 48, "", "%s",
                 curve < PATH_COUNT ? path_names[curve] : "the whole job");
        x += 100;
    }
    for (int link = 0; link < prediction->link_count; link++) {
        const int row = link / PANELS_A_ROW;
        draw_panel(file, prediction, link, 55 + PANEL * (link % PANELS_A_ROW),
                   top + 90 + PLOT + PANEL * row);
    }
}

void comparison_chart(FILE *file, const void *subject)
{
    const struct comparison *comparison = subject;
    const int bars = comparison->trials.count, top = bars > 0 ? 70 + BAR_PITCH * (bars + 1) : 0;
    const int rows = divide_up(comparison->prediction.link_count, PANELS_A_ROW);
    const int height = top + (rows > 0 ? 60 + PANEL * rows : 0);
    svg_begin(file, WIDTH, height);
    if (bars > 0)
        draw_measured(file, comparison);
    if (rows > 0)
        draw_prediction(file, &comparison->prediction, comparison->job.hardware.sync, top);
    fputs("</svg>\n", file);
}
