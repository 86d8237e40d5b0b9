/* Zeiss (Xradia) scans, .txrm, and their single images, .xrm. The geometry is in small streams of
 * little-endian numbers, most with one for each view. */
#include "data/io/format.h"

#ifdef HAVE_OLE
#include "data/geometry/trajectory.h"
#include "data/io/zeiss/zeiss.h"

#include <stdlib.h>

sartre_status zeiss_number(const struct zeiss *zeiss, const char *name, enum zeiss_type type,
                           double *number, struct error *error)
{
    if (compound_size(zeiss->file, name) == 0)
        return SARTRE_OK;
    uint32_t sample;
    float value; /* which is exact for any count within the limits */
    TRY(compound_read(zeiss->file, name, 0, sizeof sample, &sample, error));
    raw_convert(&(struct raw_layout){.kind = type == ZEISS_FLOAT ? 'f' : 'u', .bytes = 4}, &sample,
                1, &value);
    *number = value;
    return SARTRE_OK;
}

sartre_status zeiss_floats(const struct zeiss *zeiss, const char *name, int count,
                           struct table *table, struct error *error)
{
    if (compound_size(zeiss->file, name) == 0)
        return SARTRE_OK;
    float *samples;
    TRY(ALLOCATE(samples, 2 * (int64_t)count, error));
    sartre_status status;
    ATTEMPT(compound_read(zeiss->file, name, 0, INT64_C(4) * count, samples, error));
    raw_convert(&(struct raw_layout){.kind = 'f', .bytes = 4}, samples, count, samples + count);
    ATTEMPT(table_of_steps(table, 0, 0, count, error));
    for (int i = 0; i < count; i++) {
        table->values[i] = samples[count + i];
        if (!isfinite(table->values[i]))
            ATTEMPT(REFUSE(error, "%s: its %s has no number for view %d; check the file",
                           zeiss->path, name, i + 1));
    }
clean_up:
    free(samples);
    return status;
}

/* Reads a distance from the axis, which has a sign, and must be the same for all views. */
static sartre_status read_distance(const struct zeiss *zeiss, const char *name, int views,
                                   double *distance, struct error *error)
{
    struct table all = {0};
    sartre_status status;
    ATTEMPT(zeiss_floats(zeiss, name, views, &all, error));
    *distance = all.count > 0 ? fabs(all.values[0]) : NAN;
    for (int i = 1; i < all.count; i++)
        if (fabs(all.values[i] - all.values[0]) > 0.002 * *distance + 0.01)
            ATTEMPT(REFUSE(error,
                           "%s: its %s changes from %g to %g mm; describe the scan with --vectors",
                           zeiss->path, name, all.values[0], all.values[i]));
clean_up:
    table_free(&all);
    return status;
}

/* A microscope with a zone plate has a parallel beam, and distances of 1 that mean nothing. */
static sartre_status read_orbit(const struct zeiss *zeiss, struct scan *scan, struct error *error)
{
    struct orbit orbit = scan_setup_default().orbit;
    const struct orbit *stated = &scan->setup.orbit;
    double cone = 1, behind = NAN, microns = NAN;
    TRY(zeiss_number(zeiss, "ImageInfo/XrayGeometry", ZEISS_UINT32, &cone, error));
    TRY(zeiss_number(zeiss, "ImageInfo/PixelSize", ZEISS_FLOAT, &microns, error));
    if (cone != 0 && (isnan(stated->sod) || isnan(stated->sdd) || isnan(stated->pixel))) {
        const int views = scan->views.stored.pages;
        TRY(read_distance(zeiss, "ImageInfo/StoRADistance", views, &orbit.sod, error));
        TRY(read_distance(zeiss, "ImageInfo/DtoRADistance", views, &behind, error));
    }
    const bool diverges =
        cone != 0 && orbit.sod > 0 && behind >= 0 && !(orbit.sod == 1 && behind == 1);
    orbit.sod = diverges ? orbit.sod : NAN;
    orbit.sdd = orbit.sod + behind;
    const double magnification = diverges ? orbit.sdd / orbit.sod : stated->sdd / stated->sod;
    if (microns > 0 && isfinite(microns))
        orbit.pixel = microns / 1000 * (isnan(magnification) ? 1 : magnification);
    setup_complete(&scan->setup, diverges || !isnan(magnification) ? BEAM_CONE : BEAM_PARALLEL,
                   orbit);
    return SARTRE_OK;
}

/* The file says how far each image must be moved, which is the opposite of where it lies. */
static sartre_status read_shifts(const struct zeiss *zeiss, struct scan *scan, struct error *error)
{
    static const char *const names[SHIFT_NUMBERS] = {"Alignment/X-Shifts", "Alignment/Y-Shifts"};
    const int views = scan->views.stored.pages;
    struct table moves = {0};
    sartre_status status;
    ATTEMPT(table_of_steps(&scan->shifts, 0, 0, SHIFT_NUMBERS * views, error));
    scan->shifts.lines = views, scan->shifts.columns = SHIFT_NUMBERS;
    for (int axis = 0; axis < SHIFT_NUMBERS; axis++) {
        table_free(&moves);
        ATTEMPT(zeiss_floats(zeiss, names[axis], views, &moves, error));
        for (int view = 0; view < moves.count; view++)
            scan->shifts.values[SHIFT_NUMBERS * view + axis] = -moves.values[view];
    }
clean_up:
    table_free(&moves);
    return status;
}

static sartre_status read_geometry(const struct zeiss *zeiss, struct scan *scan,
                                   struct error *error)
{
    struct scan_setup *setup = &scan->setup;
    if (scan->views.stored.pages == 1)
        return REFUSE(error, "%s: is one radiograph, and no scan; give the scan's .txrm",
                      zeiss->path);
    TRY(read_orbit(zeiss, scan, error));
    if (!setup->shifts)
        TRY(read_shifts(zeiss, scan, error));
    if (setup_states_views(setup))
        return SARTRE_OK;
    setup->unit = setup->unit == UNIT_UNSTATED ? UNIT_DEGREES : setup->unit;
    return zeiss_floats(zeiss, "ImageInfo/Angles", scan->views.stored.pages, &scan->table, error);
}

static sartre_status open_zeiss(struct scan *scan, const struct notes *notes, struct error *error)
{
    struct zeiss zeiss = {.path = scan->path, .notes = notes};
    sartre_status status;
    ATTEMPT(compound_open(&zeiss.file, scan->path, error));
    ATTEMPT(zeiss_open_images(&zeiss, scan, error));
    if (scan->layout == LAYOUT_UNKNOWN)
        scan->layout = LAYOUT_PROJECTIONS;
    if (!scan->setup.vectors)
        status = read_geometry(&zeiss, scan, error);
clean_up:
    compound_close(zeiss.file);
    return status;
}
#endif

const struct format zeiss_format = {
    .suffixes = (const char *const[]){".txrm", ".xrm", NULL},
#ifdef HAVE_OLE
    .name = "Zeiss",
    .open_scan = open_zeiss,
#else
    .name = "the reader of Zeiss files",
    .lacks = "libolecf-dev and libbfio-dev",
#endif
};
