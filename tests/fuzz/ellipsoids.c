/* A user's phantom, read and then drawn. */
#include "data/phantom/phantom.h"
#include "tests/fuzz/harness.h"

void fuzz_prepare(void)
{
    seed_text("0.02 0.8 0.7 0.6 0 0 0\n");
    seed_text("value,a,b,c,x,y,z,angle\n1,.9,.8,.7,0,0,0,20\n-5e-1,0.2,0.3,0.1,0.3,-0.2,0.1,-35\n");
    seed_text("# a ball\r\n0,5;0,5;0,5;0,5;0;0;0,25\r\n");
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    static struct ellipsoid ellipsoids[MAX_ELLIPSOIDS];
    struct phantom phantom = {ellipsoids, .count = 0};
    write_file("phantom.txt", bytes, size);
    if (!accepted(ellipsoids_read("phantom.txt", ellipsoids, &phantom.count, ERROR)))
        return;
    REQUIRE(phantom.count > 0 && phantom.count <= MAX_ELLIPSOIDS);
    struct image volume = {0};
    REQUIRE(accepted(phantom_volume(phantom, &(struct grid){3, 2, 1, 1, 1}, &volume, ERROR)));
    image_free(&volume);
}
