/* The checkpoint file. */
#include "data/checksum.h"
#include "recon/checkpoint/file.h"

#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

#define PATH "checkpoint.sartre"

enum { PREAMBLE_BYTES = 40 };

static bool read_checkpoint(size_t size)
{
    struct checkpoint checkpoint = {.path = PATH};
    float *page = NULL;
    bool read = accepted(checkpoint_open(&checkpoint, ERROR));
    if (read) {
        const struct image *shape = &checkpoint.shape;
        REQUIRE(image_count(shape) > 0 && 4 * (size_t)image_count(shape) < size);
        REQUIRE(accepted(ALLOCATE(page, image_count(shape) / shape->pages, ERROR)));
    }
    for (int i = 0; read && i < checkpoint.shape.pages; i++)
        read = accepted(checkpoint_get(&checkpoint, i, page, ERROR));
    free(page);
    checkpoint_close(&checkpoint);
    return read;
}

void fuzz_prepare(void)
{
    for (int pages = 1; pages <= 3; pages++) {
        struct checkpoint checkpoint = {.path = PATH};
        REQUIRE(accepted(checkpoint_begin(&checkpoint, (struct image){3, 2, pages, NULL},
                                          (double[]){1, 2}, pages - 1, ERROR)));
        for (int i = 0; i < pages; i++)
            REQUIRE(accepted(checkpoint_put(&checkpoint, i, (float[6]){1, 2, 3}, ERROR)));
        REQUIRE(accepted(checkpoint_commit(&checkpoint, true, ERROR)));
        checkpoint_close(&checkpoint);
        REQUIRE(read_checkpoint(SIZE_MAX));
        seed_file(PATH);
    }
}

/* The preamble's checksum is mended, or no changed size would ever get past it. */
void fuzz_one(const uint8_t *bytes, size_t size)
{
    uint8_t *mended;
    REQUIRE(accepted(ALLOCATE(mended, (int64_t)MAX(size, PREAMBLE_BYTES + 4), ERROR)));
    memcpy(mended, bytes, size);
    const uint32_t sum = checksum(0, mended, PREAMBLE_BYTES);
    memcpy(mended + PREAMBLE_BYTES, &sum, sizeof sum);
    write_file(PATH, mended, size);
    read_checkpoint(size);
    free(mended);
}
