/* The views and flats in a Zeiss file, which has a stream for each. */
#ifdef HAVE_OLE
#include "data/io/zeiss/zeiss.h"

#include <stdio.h>
#include <stdlib.h>

enum kind { VIEWS, ONE_FLAT, SEVERAL_FLATS };

struct images {
    struct compound *file;
    enum kind kind;
    struct raw_layout layout;
    struct table gains; /* empty, or a factor for each page */
};

struct stream_name {
    char text[64];
};

static struct stream_name name_of(enum kind kind, int page)
{
    struct stream_name name = {"ReferenceData/Image"};
    if (kind == VIEWS)
        snprintf(name.text, sizeof name.text, "ImageData%d/Image%d", page / 100 + 1, page + 1);
    if (kind == SEVERAL_FLATS)
        snprintf(name.text, sizeof name.text, "MultiReferenceData/Image%d", page + 1);
    return name;
}

static sartre_status read_page(const void *context, int page, struct span rows, float *values,
                               struct error *error)
{
    const struct images *images = context;
    const struct raw_layout *layout = &images->layout;
    const int64_t count = (int64_t)span_count(rows) * layout->columns;
    char *samples;
    TRY(ALLOCATE(samples, count * layout->bytes, error));
    const sartre_status status =
        compound_read(images->file, name_of(images->kind, page).text,
                      (int64_t)rows.first * layout->columns * layout->bytes, count * layout->bytes,
                      samples, error);
    raw_convert(layout, samples, count, values);
    for (int64_t i = 0; images->gains.count > 0 && i < count; i++)
        values[i] *= (float)images->gains.values[page];
    free(samples);
    return status;
}

static void close_images(void *context)
{
    struct images *images = context;
    compound_close(images->file);
    table_free(&images->gains);
    free(images);
}

static sartre_status read_layout(const struct zeiss *zeiss, enum kind kind,
                                 struct raw_layout *layout, struct error *error)
{
    static const char *const types[] = {"ImageInfo/DataType", "ReferenceData/DataType",
                                        "MultiReferenceData/DataType"};
    enum { UINT8 = 3, UINT16 = 5, FLOAT32 = 10 };
    double columns = 0, rows = 0, type = 0;
    TRY(zeiss_number(zeiss, "ImageInfo/ImageWidth", ZEISS_UINT32, &columns, error));
    TRY(zeiss_number(zeiss, "ImageInfo/ImageHeight", ZEISS_UINT32, &rows, error));
    TRY(zeiss_number(zeiss, types[VIEWS], ZEISS_UINT32, &type, error));
    TRY(zeiss_number(zeiss, types[kind], ZEISS_UINT32, &type, error));
    if (fmin(columns, rows) < 1 || fmax(columns, rows) > MAX_DIMENSION)
        return REFUSE(error, "%s: %.0f x %.0f pixels is outside the limit of 1 to %d a side",
                      zeiss->path, columns, rows, MAX_DIMENSION);
    if (type != UINT8 && type != UINT16 && type != FLOAT32)
        return REFUSE(error,
                      "%s: %s is %.0f, which Sartre does not know; export the images as TIFF",
                      zeiss->path, types[kind], type);
    *layout = (struct raw_layout){(int)columns, (int)rows, type == FLOAT32 ? 'f' : 'u',
                                  .bytes = type == FLOAT32  ? 4
                                           : type == UINT16 ? 2
                                                            : 1};
    return SARTRE_OK;
}

/* Opens the images of one kind that the file has, up to `most`. */
static sartre_status open_kind(const struct zeiss *zeiss, enum kind kind, double most,
                               struct sequence *sequence, struct error *error)
{
    struct images *images;
    TRY(paths_add(&sequence->files, error, "%s", zeiss->path));
    TRY(ALLOCATE(images, 1, error));
    *images = (struct images){compound_share(zeiss->file), .kind = kind};
    sequence->stored.context = images;
    sequence->close = close_images;
    const struct raw_layout *layout = &images->layout;
    TRY(read_layout(zeiss, kind, &images->layout, error));
    int pages = 0;
    for (int64_t size;
         pages < most && (size = compound_size(zeiss->file, name_of(kind, pages).text)); pages++)
        if (size != (int64_t)layout->columns * layout->rows * layout->bytes)
            return REFUSE(error, "%s: its %s is not of %d x %d pixels; %s", zeiss->path,
                          name_of(kind, pages).text, layout->columns, layout->rows,
                          kind == VIEWS ? "check the file" : "give --flats or --white");
    sequence->stored =
        (struct page_reader){layout->columns, layout->rows, pages, read_page, .context = images};
    return SARTRE_OK;
}

/* A flat sample is exposed for longer where the rays run along it. Each view is scaled to the
 * exposure of the file's flats, or else to that of the first view. */
static sartre_status even_exposures(const struct zeiss *zeiss, const char *flats_time,
                                    struct sequence *views, struct error *error)
{
    struct table *gains = &((struct images *)views->stored.context)->gains;
    TRY(zeiss_floats(zeiss, "ImageInfo/ExpTimes", views->stored.pages, gains, error));
    double usual = gains->count > 0 ? gains->values[0] : 0;
    TRY(flats_time ? zeiss_number(zeiss, flats_time, ZEISS_FLOAT, &usual, error) : SARTRE_OK);
    bool known = usual > 0 && isfinite(usual), differs = false;
    for (int i = 0; i < gains->count; i++) {
        known &= gains->values[i] > 0;
        gains->values[i] = usual / gains->values[i];
        differs |= fabs(gains->values[i] - 1) > 0.01;
    }
    if (known && differs)
        tell(zeiss->notes, SARTRE_REMARK, "%s: its views are scaled to an exposure of %g s",
             zeiss->path, usual);
    else
        table_free(gains);
    return SARTRE_OK;
}

static sartre_status open_views(const struct zeiss *zeiss, struct scan *scan, struct error *error)
{
    double planned = 0, taken = INFINITY;
    TRY(zeiss_number(zeiss, "ImageInfo/NoOfImages", ZEISS_UINT32, &planned, error));
    TRY(zeiss_number(zeiss, "ImageInfo/ImagesTaken", ZEISS_UINT32, &taken, error));
    if (planned == 0)
        return REFUSE(error, "%s: has no Zeiss images; check the file", zeiss->path);
    const int stated = scan->setup.view_count;
    const double count = stated > 0 ? stated : taken > 0 ? fmin(planned, taken) : planned;
    TRY(open_kind(zeiss, VIEWS, count, &scan->views, error));
    if (scan->views.stored.pages < count)
        return REFUSE(error, "%s: has only %d of its %.0f images; check the file, or give --views",
                      zeiss->path, scan->views.stored.pages, count);
    if (count < planned && stated == 0)
        warn(zeiss->notes, "%s: the scan stopped after %.0f of its %.0f views", zeiss->path, count,
             planned);
    return SARTRE_OK;
}

sartre_status zeiss_open_images(const struct zeiss *zeiss, struct scan *scan, struct error *error)
{
    TRY(open_views(zeiss, scan, error));
    double corrected = 0;
    TRY(zeiss_number(zeiss, "ImageInfo/OriginalDataRefCorrected", ZEISS_UINT32, &corrected, error));
    if (scan->only_frames || corrected != 0 ||
        (scan->values != VALUES_UNSTATED && scan->values != VALUES_COUNTS))
        return SARTRE_OK;
    const bool several = compound_size(zeiss->file, name_of(SEVERAL_FLATS, 0).text) > 0;
    if (!format_gives_open_beam(scan) ||
        !(several || compound_size(zeiss->file, name_of(ONE_FLAT, 0).text) > 0))
        return even_exposures(zeiss, NULL, &scan->views, error);
    TRY(open_kind(zeiss, several ? SEVERAL_FLATS : ONE_FLAT, several ? MAX_DIMENSION : 1,
                  &scan->flats, error));
    return even_exposures(
        zeiss, several ? "MultiReferenceData/ImageInfo/ExpTimes" : "ReferenceData/ExpTime",
        &scan->views, error);
}
#endif
