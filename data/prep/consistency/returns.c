/* Many beamlines end a scan by returning to a few earlier angles, to check the sample for motion.
 * Such a view is unlike those just before it, and like one from further back. */
#include "data/prep/consistency/consistency.h"

#include "data/metrics/summary.h"
#include "data/prep/consistency/sketch.h"

/* The tail is the views at the end that are judged. Its first ones show how neighbours differ. */
enum { TAIL = 12, SETTLED = 4, LEAST_VIEWS = 2 * TAIL };

/* A jump is a misfit this many times that of neighbours. It is over 4, which is what one missing
 * view gives, and fitted to tests/data/turnings.c. */
#define JUMP 5.0

/* Smaller misfits are only rounding and aliasing, as in the views of a round object. */
#define LEAST_MISFIT 1e-5

/* Creates binned lines [band][view][column] of `count` views, spread evenly over the span. */
static sartre_status read_lines(const struct turning *scan, const struct bands *bands,
                                struct span views, int count, struct image *lines,
                                struct error *error)
{
    struct station stations[SKETCHED_VIEWS];
    for (int i = 0; i < count; i++)
        stations[i] =
            (struct station){.view = views.first + i * (span_count(views) - 1) / (count - 1)};
    struct image sinograms = {0};
    sartre_status status = bands_read(scan, bands, stations, count, &sinograms, error);
    if (status == SARTRE_OK)
        status =
            pairs_bin(&sinograms, divide_up(sinograms.columns, SKETCHED_COLUMNS), lines, error);
    image_free(&sinograms);
    return status;
}

static double misfit(const struct image *first, int i, const struct image *second, int j)
{
    struct match sum = {0, 0, 0};
    for (int band = 0; band < first->pages; band++)
        sum = match_add(sum, match_alike(image_row(first, band, i), image_row(second, band, j),
                                         first->columns));
    return fmax(match_misfit(sum), LEAST_MISFIT);
}

/* Which of the first `count` lines is most like this view of the tail. */
static int nearest(const struct image *tail, int view, const struct image *lines, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        best = misfit(tail, view, lines, i) < misfit(tail, view, lines, best) ? i : best;
    return best;
}

/* The misfit of a view of the tail with the nearest of its first `count`. */
static double least_misfit(const struct image *tail, int view, int count)
{
    return misfit(tail, view, tail, nearest(tail, view, tail, count));
}

/* Whether the scan goes on after this view as before it, so that the view is merely spoilt. That
 * takes two views, since a last return to the start of a full turn is also like its end. */
static bool resumes_after(const struct image *tail, int view, double usual)
{
    return view + 2 < TAIL && least_misfit(tail, view + 1, view) < usual &&
           misfit(tail, view + 1, tail, view + 2) < 2 * usual;
}

/* The largest misfit of neighbours, other than those of a lone spoilt view. */
static double largest_step(const struct image *lines)
{
    double most = 0;
    for (int i = 1; i + 2 < lines->rows; i++)
        most = fmax(most,
                    fmin(misfit(lines, i, lines, i + 1),
                         fmin(misfit(lines, i, lines, i + 2), misfit(lines, i - 1, lines, i + 1))));
    return most;
}

/* A plate that is seen edge-on changes abruptly, and does so again a half turn later. So the jump
 * must also be far larger than the steps round the view that matches, and larger than any. */
static bool matches_earlier(const struct image *tail, int view, double jump,
                            const struct image *earlier)
{
    const int twin = nearest(tail, view, earlier, earlier->rows);
    double most = misfit(tail, view, earlier, twin);
    for (int i = MAX(twin - 2, 0); i < MIN(twin + 2, earlier->rows - 1); i++)
        most = fmax(most, misfit(earlier, i, earlier, i + 1));
    return jump > JUMP * most && jump > 1.5 * largest_step(earlier);
}

sartre_status returns_find(const struct turning *scan, const struct bands *bands, int *count,
                           struct error *error)
{
    const int views = scan->projections.pages, start = views - TAIL;
    *count = 0;
    if (views < LEAST_VIEWS)
        return SARTRE_OK;
    struct image tail = {0}, earlier = {0};
    sartre_status status;
    ATTEMPT(read_lines(scan, bands, (struct span){start, views}, TAIL, &tail, error));
    double steps[TAIL];
    for (int view = 1; view < TAIL && *count == 0; view++) {
        /* The view after a spoilt one is unlike its neighbour, but like those before that. */
        const double jump = steps[view - 1] = least_misfit(&tail, view, view);
        if (view < SETTLED)
            continue;
        const double usual = JUMP * summarize(steps, view - 1).median;
        if (jump < usual || resumes_after(&tail, view, usual))
            continue;
        if (!earlier.values)
            ATTEMPT(read_lines(scan, bands, (struct span){0, start}, MIN(start, SKETCHED_VIEWS),
                               &earlier, error));
        *count = matches_earlier(&tail, view, jump, &earlier) ? TAIL - view : 0;
    }
clean_up:
    image_free(&tail);
    image_free(&earlier);
    return status;
}
