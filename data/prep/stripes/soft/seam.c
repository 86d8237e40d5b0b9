#include "data/prep/stripes/soft/seam.h"

#include <math.h>

/* In places: the most that the centre may be wrong by, and the step of the differences by which
 * that is measured. Differences follow the object's edges, and ignore an uneven beam. */
enum { CENTRE_SLACK = 2, STEP = 4 };

/* The difference over STEP places, in a view and in the mirror image of the one that faces it. */
struct facing {
    double own, mirrored;
};

static struct facing facing_at(const struct image *views, int view, int opposite, int place)
{
    const int mirror = views->rows - 1 - place;
    return (struct facing){
        image_row(views, 0, place + STEP)[view] - image_row(views, 0, place)[view],
        image_row(views, 0, mirror - STEP)[opposite] - image_row(views, 0, mirror)[opposite]};
}

/* If the centre is wrong, half the difference of facing views is this multiple of their slope. */
static double centre_error(const struct image *views)
{
    const int pairs = views->columns > SECTORS ? SECTORS : 1;
    double products = 0, squares = 0;
    for (int place = 1; place + STEP + 1 < views->rows; place++)
        for (int view = 0; view < pairs; view++) {
            const int opposite = views->columns - pairs + view;
            const struct facing before = facing_at(views, view, opposite, place - 1);
            const struct facing here = facing_at(views, view, opposite, place);
            const struct facing after = facing_at(views, view, opposite, place + 1);
            const double slope = (after.own + after.mirrored - before.own - before.mirrored) / 4;
            products += slope * (here.own - here.mirrored) / 2;
            squares += slope * slope;
        }
    return squares > 0 ? fmin(fmax(products / squares, -CENTRE_SLACK), CENTRE_SLACK) : 0;
}

static void take_ends(const float *views, struct opinions *seam)
{
    seam->of[SEAM] = (views[0] + views[SECTORS - 1]) / 2;
    for (int joint = 0; joint < JOINTS; joint++) {
        const int view = joint % 2 ? SECTORS - 2 - joint / 2 : joint / 2;
        seam->of[FIRST_JOINT + joint] = (views[view + 1] - views[view]) / 2;
    }
}

static void take_mean(const float *views, struct opinions *seam)
{
    for (int view = 0; view < 2 * SECTORS; view++)
        seam->of[SEAM] += views[view] / (2 * SECTORS);
}

void seam_take(const struct image *views, struct opinions *seam)
{
    const int places = views->rows;
    for (int place = 0; place < places; place++)
        (views->columns > SECTORS ? take_mean : take_ends)(image_row(views, 0, place),
                                                           &seam[place]);
    const float shift = (float)centre_error(views);
    float before = seam[0].of[SEAM];
    for (int place = 0; place < places; place++) {
        const float own = seam[place].of[SEAM], after = seam[MIN(place + 1, places - 1)].of[SEAM];
        seam[place].of[SEAM] -= shift * (after - before) / 2;
        before = own;
    }
}
