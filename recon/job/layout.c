/* Opens a job's scan. Where nothing else tells whether its pages are views or sinograms, it reads
 * them both ways and takes the one in which they change as a turning object's do. */

#include "data/prep/consistency/consistency.h"
#include "recon/job/steps.h"

/* In sinograms each row is a whole page to read, so a large scan is first judged by this many. */
enum { FIRST_LOOK = 12 };

static sartre_status back_layout(struct scan *scan, const struct scan_source *source,
                                 const struct scan_setup *setup, struct backing *backing,
                                 struct error *error)
{
    TRY(scan_open(scan, source, setup, NULL, error));
    if (!scan->angles)
        return SARTRE_OK;
    struct page_reader all;
    TRY(scan_read(scan, source, &all, NULL, error));
    struct span sound = {0, all.pages};
    TRY(blank_views_trim(&scan->blanks, &sound, error));
    struct view_window window;
    const struct steadying rays =
        steadying_of(all, scan->angles, scan->shifts.values, sound, &window);
    struct turning turning = turning_of(scan, &rays);
    turning.angles += sound.first;
    if (scan->table.lines == 0 && !setup_states_views(setup))
        turning.angles = NULL;
    struct bands bands;
    TRY(bands_choose(&turning, &bands, error));
    return backing_of(&turning, &bands, backing, error);
}

/* A round object shows no turning, so mass decides: its views share one, but its slices may not. */
static bool is_preferred(const struct backing *first, const struct backing *second)
{
    return backing_prefers(first, second) ||
           (!backing_prefers(second, first) && second->mass_change > 0.1 &&
            first->mass_change < 0.02);
}

/* Tries both layouts on up to `most` middle rows. If the data does not tell, `error` is kept. */
static sartre_status find_layout(struct job *job, const struct options *options, const int rows[2],
                                 int most, bool keeps_faults, struct error *error)
{
    static const enum page_layout layouts[] = {LAYOUT_PROJECTIONS, LAYOUT_SINOGRAMS};
    struct backing backings[] = {{1, 1, NAN, 1}, {1, 1, NAN, 1}};
    sartre_status statuses[2];
    struct error causes[2];
    for (int i = 0; i < 2; i++) {
        struct scan scan = {0};
        struct scan_source source = job->source;
        source.layout = layouts[i];
        const int first = MAX(rows[i] - most, 0) / 2;
        source.crop.rows = (struct span){first, MIN(first + most, rows[i])};
        source.few_rows = true;
        source.keeps_faults |= keeps_faults;
        statuses[i] = back_layout(&scan, &source, &options->setup, &backings[i], &causes[i]);
        scan_close(&scan);
        if (statuses[i] == SARTRE_FAILED)
            return FAIL(error, "%s", causes[i].message);
    }
    if (statuses[0] != SARTRE_OK && statuses[1] != SARTRE_OK && most == MAX_DIMENSION)
        return REFUSE(error, "%s", causes[0].message);
    for (int i = 0; i < 2; i++)
        if (is_preferred(&backings[i], &backings[!i]))
            job->source.layout = layouts[i];
    return SARTRE_OK;
}

sartre_status open_in_layout(struct job *job, const struct options *options, struct error *error)
{
    const struct notes *notes = &options->observer.notes;
    const sartre_status status = scan_open(&job->scan, &job->source, &options->setup, notes, error);
    if (!job->scan.layout_in_doubt)
        return status;
    const int rows[] = {job->scan.views.stored.rows, job->scan.views.stored.pages};
    scan_close(&job->scan);
    if (MAX(rows[0], rows[1]) > 4 * FIRST_LOOK)
        TRY(find_layout(job, options, rows, FIRST_LOOK, false, error));
    if (job->source.layout == LAYOUT_UNKNOWN)
        TRY(find_layout(job, options, rows, MAX_DIMENSION, false, error));
    /* Slices of air pass for blank views, and may be all that tells a rod's layout. */
    if (job->source.layout == LAYOUT_UNKNOWN && !job->source.keeps_faults)
        TRY(find_layout(job, options, rows, MAX_DIMENSION, true, error));
    if (job->source.layout == LAYOUT_UNKNOWN)
        return status;
    tell(notes, SARTRE_REMARK, "found that each page is %s",
         job->source.layout == LAYOUT_SINOGRAMS ? "a sinogram" : "a view");
    return scan_open(&job->scan, &job->source, &options->setup, NULL, error);
}
