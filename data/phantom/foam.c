/* A solid ball with round voids of many sizes, none of which touch each other or the surface. */
#include "data/phantom/catalogue.h"

#include "data/phantom/dice.h"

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

int foam_fill(struct ellipsoid *ellipsoids, int seed)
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
