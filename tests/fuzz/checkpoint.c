/* The checkpoint file. */
#include "data/checksum.h"
#include "recon/checkpoint/file.h"

#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>

#define PATH "checkpoint.sartre"
#define HEADER "{\"marks\": {\"geometry\": 1, \"grid\": 2, \"method\": {}, \"data\": 3}}"

enum { PREAMBLE_BYTES = 40 };

static bool read_checkpoint(size_t size)
{
    struct checkpoint_file checkpoint = {.path = PATH};
    float *page = NULL;
    bool read = accepted(checkpoint_open(&checkpoint, ERROR));
    if (read) {
        const struct image *shape = &checkpoint.shape;
        REQUIRE(image_count(shape) > 0 && 4 * (size_t)image_count(shape) < size);
        REQUIRE(accepted(ALLOCATE(page, image_count(shape) / shape->pages, ERROR)));
    }
    for (int i = 0; read && i < checkpoint.shape.pages; i++)
        read = accepted(checkpoint_get(
            &checkpoint,
            (struct section){.floats = (int64_t)checkpoint.shape.columns * checkpoint.shape.rows},
            i, page, ERROR));
    free(page);
    checkpoint_close(&checkpoint);
    return read;
}

void fuzz_prepare(void)
{
    for (int pages = 1; pages <= 3; pages++) {
        struct checkpoint_file checkpoint = {.path = PATH};
        REQUIRE(
            accepted(checkpoint_begin(&checkpoint, (struct image){3, 2, pages, NULL},
                                      json_loads(HEADER, 0, NULL), INT64_C(28) * pages, ERROR)));
        for (int i = 0; i < pages; i++)
            REQUIRE(accepted(checkpoint_put(&checkpoint, (struct section){.floats = 6}, i,
                                            (float[6]){1, 2, 3}, ERROR)));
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
