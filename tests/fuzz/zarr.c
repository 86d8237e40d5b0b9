/* OME-Zarr. The first byte chooses a file of a sound volume, and the rest takes its place. */
#include "data/io/output/output.h"
#include "tests/fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_COLUMNS = 2000, MOST_ROWS = 4 };

static struct zarr_file {
    const char *path;
    size_t size;
    char bytes[4096]; /* the choosing byte, and the sound file */
} parts[] = {{.path = "v.zarr/.zattrs"}, {.path = "v.zarr/0/.zarray"}, {.path = "v.zarr/0/0/0/0"}};

static bool read_volume(void)
{
    char *settings = NULL, *path = "v.zarr";
    const struct format *format = format_for(path, TO_READ_SETTINGS);
    accepted(format->read_settings(path, &settings, ERROR));
    free(settings);
    format->recognises(path);
    struct sequence sequence = {0};
    struct image values = {0};
    bool read = accepted(
        sequence_open(&sequence, &(struct paths){&path, 1}, &(struct paths){0}, NULL, ERROR));
    const struct page_reader *stored = &sequence.stored;
    if (read && stored->columns <= MOST_COLUMNS) {
        REQUIRE(sequence.voxel >= 0 && isfinite(sequence.voxel) && sequence.voxel_pixels >= 0);
        REQUIRE(accepted(
            image_create(&values, stored->columns, MIN(stored->rows, MOST_ROWS), 1, ERROR)));
        read = accepted(reader_fill(stored, 0, 0, &values, ERROR)) &&
               accepted(reader_fill(stored, stored->pages - 1, stored->rows - values.rows, &values,
                                    ERROR));
    }
    image_free(&values);
    sequence_close(&sequence);
    return read;
}

void fuzz_prepare(void)
{
    struct image volume;
    struct output output;
    REQUIRE(accepted(image_create(&volume, 40, 9, 3, ERROR)));
    for (int i = 0; i < image_count(&volume); i++)
        volume.values[i] = (float)(i / 7 % 5);
    output_name(&output, "v.zarr", "slice_", true);
    const struct page_writer writer = output_writer(
        &output, (struct metadata){.pixel = 1, .sixteen_bits = true, .settings = "{\"a\":\"b\"}"});
    REQUIRE(accepted(output_claim(&output, &(struct file_set){0}, &(struct file_set){0}, ERROR)) &&
            accepted(writer_take(&writer, &volume, ERROR)) &&
            accepted(output_commit(&output, ERROR)));
    output_discard(&output);
    image_free(&volume);
    REQUIRE(read_volume());
    for (struct zarr_file *part = parts; part < parts + COUNT(parts); part++) {
        FILE *file = fopen(part->path, "rb");
        REQUIRE(file);
        part->bytes[0] = (char)(part - parts);
        part->size = fread(part->bytes + 1, 1, sizeof part->bytes - 1, file);
        fclose(file);
        write_file("seed", part->bytes, part->size + 1);
        seed_file("seed");
    }
}

void fuzz_one(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return;
    const struct zarr_file *part = &parts[bytes[0] % COUNT(parts)];
    write_file(part->path, bytes + 1, size - 1);
    read_volume();
    write_file(part->path, part->bytes + 1, part->size);
}
