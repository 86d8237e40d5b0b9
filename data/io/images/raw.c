/* Files of bare samples, whose size and type the user states. */
#include "data/io/files/bytes.h"
#include "data/io/images/series.h"
#include "data/io/tiff/tiff.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads a whole number up to `most`, and moves past it. Gives -1 if there is none. */
static int64_t next_number(const char **text, int64_t most)
{
    char *end;
    const long long number = strtoll(*text, &end, 10);
    const bool good = end > *text && number >= 0 && number <= most;
    *text = end;
    return good ? number : -1;
}

static bool next_word(const char **text, const char *word)
{
    const bool found = strncasecmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static sample_reader *reader_for(const struct raw_layout *layout)
{
    return sample_reader_for(layout->kind == 'u'   ? SAMPLEFORMAT_UINT
                             : layout->kind == 'i' ? SAMPLEFORMAT_INT
                                                   : SAMPLEFORMAT_IEEEFP,
                             8 * layout->bytes);
}

bool raw_layout_parse(const char *text, struct raw_layout *layout)
{
    *layout = (struct raw_layout){.columns = (int)next_number(&text, MAX_DIMENSION)};
    if (next_word(&text, "x"))
        layout->rows = (int)next_number(&text, MAX_DIMENSION);
    layout->kind = (char)(next_word(&text, ":uint")    ? 'u'
                          : next_word(&text, ":int")   ? 'i'
                          : next_word(&text, ":float") ? 'f'
                                                       : 0);
    const int bits = (int)next_number(&text, 64);
    layout->bytes = bits / 8;
    layout->big_endian = !next_word(&text, "le") && next_word(&text, "be");
    if (next_word(&text, ":"))
        layout->header = next_number(&text, INT64_MAX);
    return !*text && layout->columns > 0 && layout->rows > 0 && layout->kind && bits % 8 == 0 &&
           reader_for(layout) && layout->header >= 0;
}

void raw_convert(const struct raw_layout *layout, void *samples, int64_t count, float *values)
{
    const int size = layout->bytes;
    uint8_t *bytes = samples;
    const bool swapped = layout->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    for (uint8_t *sample = bytes; swapped && sample < bytes + count * size; sample += size)
        for (int i = 0; i < size / 2; i++) {
            const uint8_t byte = sample[i];
            sample[i] = sample[size - 1 - i];
            sample[size - 1 - i] = byte;
        }
    for (int64_t done = 0; done < count; done += INT_MAX)
        reader_for(layout)(bytes + done * size, 8 * size, 1, (int)MIN(count - done, INT_MAX),
                           values + done);
}

static sartre_status measure(struct series_file *file, struct error *error)
{
    const struct raw_layout *raw = &file->raw;
    if (raw->columns == 0)
        return REFUSE(error,
                      "%s: does not say its size; to read it as a scan, add --raw "
                      "COLUMNSxROWS:TYPE, such as --raw 2048x2048:uint16",
                      file->path);
    struct stat status;
    const int64_t size = stat(file->path, &status) == 0 ? status.st_size : 0;
    const int64_t page = (int64_t)raw->columns * raw->rows * raw->bytes, data = size - raw->header;
    if (data < page || data % page != 0)
        return REFUSE(error,
                      "%s: has %lld bytes, which is not a header of %lld and whole images of %lld; "
                      "check the size, the type and the header in --raw",
                      file->path, (long long)size, (long long)raw->header, (long long)page);
    return series_set_shape(file, raw->columns, raw->rows, data / page, error);
}

static sartre_status read_rows(const struct series_file *file, int page, struct span rows,
                               float *values, struct error *error)
{
    const struct raw_layout *raw = &file->raw;
    const int64_t count = (int64_t)span_count(rows) * raw->columns;
    const int64_t first = ((int64_t)page * raw->rows + rows.first) * raw->columns;
    char *samples;
    TRY(ALLOCATE(samples, count * raw->bytes, error));
    errno = 0;
    const int input = open(file->path, O_RDONLY | O_CLOEXEC);
    sartre_status status = SARTRE_OK;
    if (input >= 0 &&
        read_fully(input, samples, count * raw->bytes, raw->header + first * raw->bytes))
        raw_convert(raw, samples, count, values);
    else
        status = REFUSE(error, "%s: %s; check the file", file->path,
                        errno ? strerror(errno) : "is cut short");
    if (input >= 0)
        close(input);
    free(samples);
    return status;
}

static sartre_status open_images(struct sequence *sequence, enum page_use use,
                                 const struct notes *notes, struct error *error)
{
    (void)notes;
    static const struct series_codec codec = {measure, read_rows};
    return series_open(&codec, sequence, use, error);
}

const struct format raw_format = {
    .name = "raw",
    .suffixes = (const char *const[]){".raw", ".bin", NULL},
    .in_series = true,
    .open_scan = scan_open_plain,
    .open_images = open_images,
};
