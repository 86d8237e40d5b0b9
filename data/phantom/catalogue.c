#include "data/phantom/catalogue.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int fill_shepp_logan(struct ellipsoid *ellipsoids)
{
    const struct phantom head = phantom_shepp_logan();
    memcpy(ellipsoids, head.ellipsoids, (size_t)head.count * sizeof *ellipsoids);
    return head.count;
}

/* The number of discs is odd, so that one lies in the source's plane, and in a one-slice grid. */
static int fill_defrise(struct ellipsoid *ellipsoids)
{
    enum { DISCS = 7, MIDDLE = DISCS / 2 };
    for (int i = 0; i < DISCS; i++)
        ellipsoids[i] = (struct ellipsoid){1, {0.7, 0.7, 0.06}, {0, 0, 0.24 * (i - MIDDLE)}, 0};
    return DISCS;
}

sartre_status phantom_open(struct phantom *phantom, const char *name, int seed, struct error *error)
{
    struct ellipsoid *ellipsoids;
    *phantom = (struct phantom){0};
    TRY(ALLOCATE(ellipsoids, MAX_ELLIPSOIDS, error)); /* memory that stays untouched is free */
    phantom->ellipsoids = ellipsoids;
    if (!name || strcmp(name, "shepp-logan") == 0)
        phantom->count = fill_shepp_logan(ellipsoids);
    else if (strcmp(name, "defrise") == 0)
        phantom->count = fill_defrise(ellipsoids);
    else if (strcmp(name, "foam") == 0)
        phantom->count = foam_fill(ellipsoids, seed);
    else if (access(name, F_OK) == 0)
        return ellipsoids_read(name, ellipsoids, &phantom->count, error);
    else
        return REFUSE(error,
                      "'%s' is neither a phantom nor a file; give shepp-logan, defrise, foam or "
                      "the path of a list of ellipsoids",
                      name);
    return SARTRE_OK;
}

void phantom_free(struct phantom *phantom)
{
    free((void *)phantom->ellipsoids);
    *phantom = (struct phantom){0};
}
