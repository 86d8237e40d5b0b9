#include "tests/data/volumes.h"

struct image random_volume(int seed, struct metadata *metadata)
{
    static const int longest[][3] = {
        {300, 280, 3}, {140, 9, 150}, {1, 1, 1}, {1, 270, 70}, {70, 1, 1}};
    struct dice dice = {(uint64_t)seed};
    int sides[3];
    for (int i = 0; i < COUNT(sides); i++) {
        const int most = longest[seed % COUNT(longest)][i];
        sides[i] = random_int(&dice, most - most / 5, most);
    }
    struct image volume;
    OK(image_create(&volume, sides[0], sides[1], sides[2], ERROR));
    random_fill(&volume, (uint64_t)seed, -1, 3);
    *metadata = (struct metadata){.pixel = 0.0125,
                                  .spacing = 0.02,
                                  .in_pixels = seed % 3 == 2,
                                  .value_unit = seed % 3 == 2 ? "1/pixel" : "1/mm",
                                  .low = -1,
                                  .high = 3,
                                  .sixteen_bits = seed % 2,
                                  .settings = "{\"input\":[\"a \\\"b\\\" \\u00E9.tif\"]}"};
    return volume;
}

void save_in_batches(const char *path, const struct image *volume, struct metadata metadata,
                     int seed)
{
    const struct statistics values = image_statistics(volume);
    struct dice dice = {(uint64_t)seed};
    struct output host, guest;
    output_name(&host, path, "slice_", true);
    OK(output_claim(&host, &(struct file_set){0}, &(struct file_set){0}, ERROR));
    struct page_writer writer = output_writer(&host, metadata);
    OK(writer.begin(writer.context, *volume, values, ERROR));
    metadata.settings = NULL;
    for (int first = 0, count; first < volume->pages; first += count) {
        output_name(&guest, path, "slice_", true);
        guest.is_guest = true;
        memcpy(guest.draft, host.draft, sizeof guest.draft);
        writer = output_writer(&guest, metadata);
        OK(writer.begin(writer.context, *volume, values, ERROR));
        count = random_int(&dice, 1, seed % 4 ? 16 : 80);
        count = MIN(count, volume->pages - first);
        const struct image pages = {volume->columns, volume->rows, count,
                                    image_row(volume, first, 0)};
        OK(writer.put(writer.context, first, &pages, ERROR));
    }
    OK(output_commit(&host, ERROR));
    output_discard(&host);
}

double rounding_of(struct metadata metadata)
{
    return metadata.sixteen_bits ? 0.51 * (metadata.high - metadata.low) / UINT16_MAX : 0;
}

void expect_read_back(const char *path, const struct image *volume, struct metadata metadata)
{
    struct sequence sequence = {0};
    struct image part;
    OK(sequence_open(&sequence, &(struct paths){(char **)&path, 1}, &(struct paths){0}, NULL,
                     ERROR));
    const struct span rows = {volume->rows / 3, volume->rows};
    OK(sequence_read(&sequence, LAYOUT_PROJECTIONS, rows, &part, ERROR));
    ck_assert(part.columns == volume->columns && sequence.stored.rows == volume->rows &&
              part.pages == volume->pages);
    int wrong = 0;
    for (int page = 0; page < part.pages; page++)
        for (int i = 0; i < part.rows * part.columns; i++)
            wrong += !(fabsf(image_row(&part, page, 0)[i] -
                             image_row(volume, page, rows.first)[i]) <= rounding_of(metadata));
    ck_assert_int_eq(wrong, 0);
    ck_assert_double_eq(sequence.voxel, metadata.in_pixels ? 0 : metadata.pixel);
    ck_assert_double_eq(sequence.voxel_pixels, metadata.in_pixels ? metadata.pixel : 0);
    char *settings;
    OK(sequence.format->read_settings(path, &settings, ERROR));
    ck_assert_str_eq(settings, metadata.settings);
    free(settings);
    image_free(&part);
    sequence_close(&sequence);
}
