#include "data/phantom/phantom.h"

#include "data/phantom/dice.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Lengths are whole thousandths of the grid's half-width, so rounding cannot change what fits. */
enum { UNIT = 1000, BODY = 900, LARGEST = 180, SMALLEST = 30, WALL = 12 };

/* The most places tried for a void. Most of the body stays solid, so far fewer are needed. */
enum { MAX_TRIES = 10000 };

struct sphere {
    int x, y, z, radius;
};

static bool centres_within(struct sphere a, struct sphere b, int distance)
{
    const int x = a.x - b.x, y = a.y - b.y, z = a.z - b.z;
    return x * x + y * y + z * z < distance * distance;
}

/* The first sphere is the body. */
static bool fits(struct sphere candidate, const struct sphere *spheres, int count)
{
    for (int i = 1; i < count; i++)
        if (centres_within(candidate, spheres[i], candidate.radius + spheres[i].radius + WALL))
            return false;
    return centres_within(candidate, spheres[0], BODY - candidate.radius - WALL);
}

static int coordinate(struct dice *dice)
{
    return (int)(dice_bits(dice) % (2 * BODY + 1)) - BODY;
}

static bool place_void(struct dice *dice, int radius, struct sphere *spheres, int count)
{
    for (int i = 0; i < MAX_TRIES; i++) {
        /* These calls stay out of the initialiser, where C does not fix their order. */
        const int x = coordinate(dice), y = coordinate(dice), z = coordinate(dice);
        spheres[count] = (struct sphere){x, y, z, radius};
        if (fits(spheres[count], spheres, count))
            return true;
    }
    return false;
}

/* A solid ball with up to FOAM_VOIDS round voids of many sizes, none of which touch each other or
 * the surface. Returns the number of ellipsoids. */
static int fill_foam(struct ellipsoid *ellipsoids, int seed)
{
    struct dice dice = dice_seeded(seed, -1); /* the noise has the streams from 0 up */
    struct sphere spheres[1 + FOAM_VOIDS] = {{0, 0, 0, BODY}};
    int count = 1;
    /* The few large voids go first, while there is room. */
    for (int i = 0; i < FOAM_VOIDS; i++)
        count += place_void(&dice, SMALLEST + (LARGEST - SMALLEST) * 40 / (40 + i), spheres, count);
    for (int i = 0; i < count; i++) {
        const struct sphere s = spheres[i];
        ellipsoids[i] = (struct ellipsoid){
            i == 0 ? 1 : -1, vec3_scale(1.0 / UNIT, (vec3){s.radius, s.radius, s.radius}),
            vec3_scale(1.0 / UNIT, (vec3){s.x, s.y, s.z}), 0};
    }
    return count;
}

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
        phantom->count = fill_foam(ellipsoids, seed);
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
