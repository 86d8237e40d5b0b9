#include "data/prep/stripes/soft/soft.h"

#include "data/prep/stripes/soft/rings.h"

#include <stdlib.h>

/* The longest wave that is removed, as a multiple of the width of the widest sharp stripe. At
 * half of this, broad rings still showed on a real synchrotron scan. */
#define WAVES_A_WIDTH 10

sartre_status soft_search_create(struct soft_search *search, const struct geometry *geometry,
                                 int samples, struct error *error)
{
    TRY(sweep_create(&search->sweep, geometry, samples, error));
    return ramp_create(&search->ramp, geometry->columns, error);
}

void soft_search_free(struct soft_search *search)
{
    free(search->sweep.angles);
    ramp_free(&search->ramp);
}

/* A tilted row crosses a level face of the object on one side of the axis only, which looks like a
 * stripe. The face is spread over the columns in which the row climbs by a pixel. Waves of a
 * quarter of that length hold only a few percent of it. */
static int longest_wave(const struct geometry *geometry, int width)
{
    const vec3 along = geometry->views[0].u;
    const double longest = WAVES_A_WIDTH * width, quarter = vec3_length(along) / 4;
    return (int)(longest * fabs(along.z) > quarter ? quarter / fabs(along.z) : longest);
}

sartre_status soft_search_row(const struct soft_search *search, const struct image *sinogram,
                              int row, int width, struct response *responses, struct error *error)
{
    struct half_turn turn = {0};
    struct opinions *opinions = NULL;
    float *stripes = NULL;
    sartre_status status = SARTRE_OK;
    ATTEMPT(half_turn_create(&turn, &search->sweep, sinogram, row, responses, error));
    const int places = turn.views.columns;
    if (places == 0)
        goto clean_up;
    ATTEMPT(ALLOCATE(opinions, places, error));
    ATTEMPT(ALLOCATE(stripes, places, error));
    ATTEMPT(rings_measure(&search->ramp, &turn.views, opinions, error));
    ATTEMPT(octaves_sift(opinions, turn.seam, places, longest_wave(search->sweep.geometry, width),
                         stripes, error));
    for (int column = 0; column < sinogram->columns; column++)
        responses[column].offset += half_turn_at_column(&turn, stripes, column);
clean_up:
    free(stripes);
    free(opinions);
    half_turn_free(&turn);
    return status;
}
