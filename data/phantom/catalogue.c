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

static int fill_from(struct ellipsoid *ellipsoids, const struct ellipsoid *from, int count)
{
    memcpy(ellipsoids, from, (size_t)count * sizeof *ellipsoids);
    return count;
}

/* A soft body, two rods along z, and faint inclusions in and beside the rods' streaks. */
static const struct ellipsoid rods_in_body[] = {
    {0.2, {0.88, 0.72, 0.92}, {0, 0, 0}, 0},        {7.8, {0.05, 0.05, 0.7}, {-0.36, -0.08, 0}, 0},
    {7.8, {0.04, 0.04, 0.7}, {0.34, 0.06, 0}, 0},   {0.02, {0.07, 0.07, 0.5}, {0, -0.01, 0}, 0},
    {-0.02, {0.2, 0.11, 0.4}, {-0.12, 0.4, 0}, 15}, {0.01, {0.13, 0.13, 0.4}, {0.2, -0.4, 0}, 0},
    {0.02, {0.03, 0.03, 0.3}, {-0.46, 0.1, 0}, 0},  {-0.02, {0.04, 0.04, 0.3}, {0.6, 0.12, 0}, 0},
    {0.04, {0.02, 0.02, 0.3}, {-0.3, -0.36, 0}, 0},
};

/* The textured phantom's sharp parts: the body, a dense and a light organ, a plate and two beads.
 */
static const struct ellipsoid organs[] = {
    {0.5, {0.9, 0.8, 0.9}, {0, 0, 0}, 0},
    {0.3, {0.2, 0.3, 0.45}, {0.42, 0.12, 0.1}, -25},
    {-0.15, {0.28, 0.17, 0.4}, {-0.33, 0.32, -0.1}, 35},
    {0.4, {0.3, 0.02, 0.5}, {-0.15, -0.48, 0}, -12},
    {0.4, {0.04, 0.04, 0.2}, {-0.55, -0.15, 0}, 0},
    {0.3, {0.02, 0.02, 0.2}, {0.05, -0.1, 0}, 0},
};

enum { BLOBS = 40000 };

/* Blobs lie all over the body, which they never leave. Those of each octave of radii fill the same
 * part of it, and their contrast falls slowly with their size. The power spectrum of a slice then
 * falls about as k^-2.4, between the k^-2 of photographs and the k^-3 of sharp edges. */
static void fill_blobs(struct ellipsoid *blobs, int seed)
{
    const double largest = 0.3, contrast = 0.14;
    const vec3 body = organs[0].radii;
    struct dice dice = dice_seeded(seed, -1);
    for (int i = 0; i < BLOBS; i++) {
        const double size = cbrt(3.0 / (3 + i)), radius = largest * size;
        vec3 place;
        do {
            const double x = dice_fraction(&dice), y = dice_fraction(&dice),
                         z = dice_fraction(&dice);
            place = (vec3){2 * x - 1, 2 * y - 1, 2 * z - 1};
        } while (vec3_length(place) > 1 - radius / body.y);
        blobs[i] = (struct ellipsoid){(i % 2 ? -contrast : contrast) * pow(size, 0.2),
                                      {radius, radius, radius},
                                      {place.x * body.x, place.y * body.y, place.z * body.z},
                                      0};
    }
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
    /* Memory that stays untouched is free. */
    TRY(ALLOCATE(ellipsoids, MAX_ELLIPSOIDS + BLOBS, error));
    const struct phantom head = phantom_shepp_logan();
    phantom->ellipsoids = ellipsoids;
    if (!name || strcmp(name, "shepp-logan") == 0)
        phantom->count = fill_from(ellipsoids, head.ellipsoids, head.count);
    else if (strcmp(name, "defrise") == 0)
        phantom->count = fill_defrise(ellipsoids);
    else if (strcmp(name, "foam") == 0)
        phantom->count = fill_foam(ellipsoids, seed);
    else if (strcmp(name, "metal") == 0)
        phantom->count = fill_from(ellipsoids, rods_in_body, COUNT(rods_in_body));
    else if (strcmp(name, "textured") == 0) {
        fill_blobs(ellipsoids + fill_from(ellipsoids, organs, COUNT(organs)), seed);
        *phantom = (struct phantom){ellipsoids, COUNT(organs) + BLOBS, BLOBS};
    } else if (access(name, F_OK) == 0)
        return ellipsoids_read(name, ellipsoids, &phantom->count, error);
    else
        return REFUSE(error,
                      "'%s' is neither a phantom nor a file; give shepp-logan, defrise, foam, "
                      "textured, metal or the path of a list of ellipsoids",
                      name);
    return SARTRE_OK;
}

void phantom_free(struct phantom *phantom)
{
    free((void *)phantom->ellipsoids);
    *phantom = (struct phantom){0};
}
