#include "data/phantom/exposure.h"

#include "data/phantom/noise.h"
#include "data/phantom/spectrum.h"

#include <stdlib.h>

#define DEFAULT_PREFILTER 1.0

enum { LEAST_KVP = 20, MAX_KVP = 500, MAX_PREFILTER = 100, MAX_SUPERSAMPLE = 16 };

/* An ellipsoid is metal if it adds this many times the first one's value. Bone has under 3 times
 * the attenuation of soft tissue at the usual voltages, and titanium about 10. */
#define METAL_RATIO 5.0

enum { SOFT, METAL, MATERIALS };

struct scanner {
    struct drawing drawings[MATERIALS];
    struct spectrum spectrum;
    int across, down; /* a pixel's rays */
    double scale;     /* from the phantom's line integrals to those that the beam meets */
};

sartre_status exposure_check(const struct exposure *exposure, struct error *error)
{
    if (exposure->kvp != 0 && (exposure->kvp < LEAST_KVP || exposure->kvp > MAX_KVP))
        return REFUSE(error, "--kvp is %g; give the tube's voltage in kV, from %d to %d",
                      exposure->kvp, LEAST_KVP, MAX_KVP);
    if (exposure->prefilter != 0 && exposure->kvp == 0)
        return REFUSE(error, "--prefilter does nothing by itself; add --kvp");
    if (exposure->prefilter > MAX_PREFILTER)
        return REFUSE(error, "--prefilter is %g; give up to %d mm of aluminium",
                      exposure->prefilter, MAX_PREFILTER);
    if (exposure->supersample > MAX_SUPERSAMPLE)
        return REFUSE(error, "--supersample is %d; give up to %d rays along a pixel's side",
                      exposure->supersample, MAX_SUPERSAMPLE);
    return SARTRE_OK;
}

/* Copies the ellipsoids of one material. A beam of one energy tells no materials apart. */
static struct phantom part_of(struct phantom phantom, int material, const struct exposure *exposure,
                              struct ellipsoid *room)
{
    struct phantom part = {.ellipsoids = room};
    const double least = METAL_RATIO * fabs(phantom.ellipsoids[0].value);
    for (int i = 0; i < phantom.count; i++) {
        const bool is_metal =
            exposure->kvp > 0 && least > 0 && fabs(phantom.ellipsoids[i].value) >= least;
        if (is_metal != (material == METAL))
            continue;
        room[part.count++] = phantom.ellipsoids[i];
        part.blobs += i >= phantom.count - phantom.blobs;
    }
    return part;
}

/* -ln(e^-a + e^-b), which stays finite however thick the rays are. */
static double add_intensities(double a, double b)
{
    return fmin(a, b) - log1p(exp(-fabs(a - b)));
}

static sartre_status measure_rows(const void *context, int view, struct span rows, float *values,
                                  struct error *error)
{
    const struct scanner *scanner = context;
    const int64_t count = (int64_t)span_count(rows) * scanner->drawings->geometry->columns;
    const int rays = scanner->across * scanner->down;
    const double scale = scanner->scale;
    float *paths = NULL;
    double *sums = NULL;
    sartre_status status;
    ATTEMPT(ALLOCATE(paths, MATERIALS * count, error));
    ATTEMPT(ALLOCATE(sums, count, error));
    for (int ray = 0; ray < rays; ray++) {
        const int column = ray % scanner->across, row = ray / scanner->across;
        for (int material = 0; material < MATERIALS; material++)
            ATTEMPT(drawing_project(
                &scanner->drawings[material], view, rows, (column + 0.5) / scanner->across - 0.5,
                (row + 0.5) / scanner->down - 0.5, paths + material * count, error));
        for (int64_t i = 0; i < count; i++) {
            const double p = spectrum_attenuation(&scanner->spectrum, scale * paths[i],
                                                  scale * paths[count + i]);
            sums[i] = ray == 0 ? p : add_intensities(sums[i], p);
        }
    }
    for (int64_t i = 0; i < count; i++) {
        const double p = sums[i] + log(rays);
        values[i] = fabs(p) > 1e-12 ? (float)(p / scale) : 0; /* air stays exactly 0 */
    }
clean_up:
    free(paths);
    free(sums);
    return status;
}

sartre_status phantom_expose(struct phantom phantom, const struct grid *grid,
                             const struct geometry *geometry, const struct exposure *exposure,
                             struct image *projections, struct error *error)
{
    const int side = MAX(exposure->supersample, 1);
    struct scanner scanner = {.spectrum = spectrum_of_tube(exposure->kvp, exposure->prefilter > 0
                                                                              ? exposure->prefilter
                                                                              : DEFAULT_PREFILTER),
                              .across = side,
                              .down = grid_shows_sections(grid) ? 1 : side};
    struct ellipsoid *room;
    sartre_status status;
    TRY(ALLOCATE(room, phantom.count, error));
    for (int material = 0; material < MATERIALS; material++)
        ATTEMPT(drawing_create(&scanner.drawings[material],
                               part_of(phantom, material, exposure, room), grid, geometry, error));
    /* Metal is left out of the scale, so that it can starve the detector. */
    ATTEMPT(phantom_project(part_of(phantom, SOFT, exposure, room), grid, geometry, projections,
                            error));
    scanner.scale = noise_scale(projections);
    const struct page_reader reader = {geometry->columns, geometry->rows, geometry->view_count,
                                       measure_rows, .context = &scanner};
    if (exposure->kvp > 0 || side > 1)
        ATTEMPT(reader_fill(&reader, 0, 0, projections, error));
    if (exposure->photons > 0)
        status =
            noise_add_scaled(projections, scanner.scale, exposure->photons, exposure->seed, error);
clean_up:
    for (int material = 0; material < MATERIALS; material++)
        drawing_free(&scanner.drawings[material]);
    free(room);
    return status;
}
