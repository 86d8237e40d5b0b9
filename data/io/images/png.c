/* Grey PNGs, read as the levels that they store. Their gamma is for a display, and is ignored. */
#include "data/io/images/series.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a read holds. It lives outside the function that calls setjmp, so a jump leaves it whole. */
struct decoder {
    const char *path;
    struct error *error;
    FILE *stream;
    png_structp png;
    png_infop info;
    uint8_t *bytes;
};

static void keep_error(png_structp png, const char *message)
{
    const struct decoder *decoder = png_get_error_ptr(png);
    error_set(decoder->error, "%s: not a PNG, or damaged or cut short (%s); check the file",
              decoder->path, message);
    png_longjmp(png, 1);
}

static void drop_warning(png_structp png, const char *message)
{
    (void)png, (void)message;
}

/* Returns false if the row has a pixel whose colours differ. */
static bool take_row(const struct decoder *decoder, const uint8_t *bytes, int columns,
                     float *values)
{
    const int size = png_get_bit_depth(decoder->png, decoder->info) / 8;
    const int channels = png_get_channels(decoder->png, decoder->info);
    bool grey = true;
    for (int i = 0; i < columns; i++, bytes += (ptrdiff_t)size * channels) {
        values[i] = (float)(size == 2 ? bytes[0] << 8 | bytes[1] : bytes[0]);
        for (int byte = size; channels >= 3 && byte < 3 * size; byte++)
            grey &= bytes[byte] == bytes[byte - size];
    }
    return grey;
}

static sartre_status decode_rows(struct decoder *decoder, struct image shape, struct span rows,
                                 float *values)
{
    png_set_expand(decoder->png);
    const int passes = png_set_interlace_handling(decoder->png);
    png_read_update_info(decoder->png, decoder->info);
    /* Each pass of an interlaced image adds to every row. Other images need one row at a time. */
    const int64_t length = (int64_t)png_get_rowbytes(decoder->png, decoder->info);
    const int64_t stride = passes > 1 ? length : 0;
    TRY(ALLOCATE(decoder->bytes, length + stride * span_count(rows), decoder->error));
    for (int pass = 1; pass <= passes; pass++)
        for (int row = 0; row < (pass < passes ? shape.rows : rows.end); row++) {
            const int64_t index = row >= rows.first && row < rows.end ? row - rows.first : -1;
            uint8_t *bytes = decoder->bytes + (index + 1) * stride;
            png_read_row(decoder->png, bytes, NULL);
            if (pass == passes && index >= 0 &&
                !take_row(decoder, bytes, shape.columns, values + index * shape.columns))
                return REFUSE(decoder->error, "%s: is a colour image; save it as grey",
                              decoder->path);
        }
    return SARTRE_OK;
}

static sartre_status decode(struct decoder *decoder, struct series_file *file, struct span rows,
                            float *values)
{
    if (setjmp(png_jmpbuf(decoder->png)))
        return SARTRE_BAD_INPUT;
    png_init_io(decoder->png, decoder->stream);
    png_read_info(decoder->png, decoder->info);
    const int64_t columns = png_get_image_width(decoder->png, decoder->info);
    const int64_t height = png_get_image_height(decoder->png, decoder->info);
    file->bits = MAX(png_get_bit_depth(decoder->png, decoder->info), 8); /* fewer are expanded */
    if (!values)
        return series_set_shape(file, columns, height, 1, decoder->error);
    if (columns != file->shape.columns || height != file->shape.rows)
        return REFUSE(decoder->error, "%s: has changed since it was opened; run again", file->path);
    return decode_rows(decoder, file->shape, rows, values);
}

/* With no `values`, it only fills the file's shape. */
static sartre_status visit(struct series_file *file, struct span rows, float *values,
                           struct error *error)
{
    struct decoder decoder = {file->path, error, .stream = fopen(file->path, "rb")};
    if (!decoder.stream)
        return REFUSE(error, "%s: %s; check the path", file->path, strerror(errno));
    decoder.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, keep_error, drop_warning);
    decoder.info = png_create_info_struct(decoder.png);
    const sartre_status status = decoder.info
                                     ? decode(&decoder, file, rows, values)
                                     : FAIL(error, "%s: out of host memory to open it", file->path);
    png_destroy_read_struct(&decoder.png, &decoder.info, NULL);
    free(decoder.bytes);
    fclose(decoder.stream);
    return status;
}

static sartre_status measure(struct series_file *file, struct error *error)
{
    return visit(file, (struct span){0}, NULL, error);
}

static sartre_status read_rows(const struct series_file *file, int page, struct span rows,
                               float *values, struct error *error)
{
    (void)page;
    struct series_file copy = *file;
    return visit(&copy, rows, values, error);
}

static sartre_status open_images(struct sequence *sequence, enum page_use use,
                                 const struct notes *notes, struct error *error)
{
    (void)notes;
    static const struct series_codec codec = {measure, read_rows};
    return series_open(&codec, sequence, use, error);
}

const struct format png_format = {
    .name = "PNG",
    .suffixes = (const char *const[]){".png", NULL},
    .in_series = true,
    .is_for_pictures = true,
    .open_scan = scan_open_plain,
    .open_images = open_images,
};
