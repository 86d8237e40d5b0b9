/* FITS images and cubes, as neutron cameras write them. Rows count in the order that they are
 * stored. */
#include "data/io/images/series.h"

#ifdef HAVE_FITS
#include <fitsio.h>
#include <pthread.h>

enum { COLUMN, ROW, PAGE, MOST_AXES = 9 };

/* Opens the first unit that has an image. CFITSIO's calls do nothing once `fault` is set. */
static fitsfile *open_image(const char *path, int *axes, LONGLONG *size, int *fault)
{
    fitsfile *fits = NULL;
    /* Its other openers would take brackets in a name for a filter, and a prefix for an address. */
    fits_open_diskfile(&fits, path, READONLY, fault);
    for (int kind = IMAGE_HDU; !*fault; fits_movrel_hdu(fits, 1, &kind, fault)) {
        if (kind == IMAGE_HDU)
            fits_get_img_paramll(fits, MOST_AXES, NULL, axes, size, fault);
        if (*axes > 0)
            break;
    }
    return fits;
}

/* Without `values`, it only gives the sizes of the axes. */
static sartre_status visit(const struct series_file *file, int page, struct span rows,
                           float *values, LONGLONG *size, struct error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for builds that have none inside */
    if (!fits_is_reentrant())
        pthread_mutex_lock(&lock);
    int fault = 0, axes = 0;
    fitsfile *fits = open_image(file->path, &axes, size, &fault);
    const LONGLONG first = ((LONGLONG)page * file->shape.rows + rows.first) * file->shape.columns;
    if (values)
        fits_read_img(fits, TFLOAT, 1 + first, (LONGLONG)span_count(rows) * file->shape.columns,
                      &(float){NAN}, values, &(int){0}, &fault);
    if (fits)
        fits_close_file(fits, &(int){0});
    if (!fits_is_reentrant())
        pthread_mutex_unlock(&lock);
    if (fault) {
        char cause[FLEN_STATUS];
        fits_get_errstatus(fault, cause);
        return REFUSE(error,
                      "%s: has no FITS image, or is damaged or cut short (%s); check the file",
                      file->path, cause);
    }
    for (int axis = PAGE + 1; axis < axes; axis++)
        if (axis >= MOST_AXES || size[axis] != 1)
            return REFUSE(error, "%s: has %d axes; save it as images, or as one cube", file->path,
                          axes);
    return SARTRE_OK;
}

static sartre_status measure(struct series_file *file, struct error *error)
{
    LONGLONG size[MOST_AXES] = {1, 1, 1};
    TRY(visit(file, 0, (struct span){0}, NULL, size, error));
    return series_set_shape(file, size[COLUMN], size[ROW], size[PAGE], error);
}

static sartre_status read_rows(const struct series_file *file, int page, struct span rows,
                               float *values, struct error *error)
{
    return visit(file, page, rows, values, (LONGLONG[MOST_AXES]){0}, error);
}

static sartre_status open_images(struct sequence *sequence, enum page_use use,
                                 const struct notes *notes, struct error *error)
{
    (void)notes;
    static const struct series_codec codec = {measure, read_rows};
    return series_open(&codec, sequence, use, error);
}
#endif

const struct format fits_format = {
    .name = "FITS",
    .suffixes = (const char *const[]){".fits", ".fit", ".fts", ".fz", NULL},
    .in_series = true,
#ifdef HAVE_FITS
    .open_scan = scan_open_plain,
    .open_images = open_images,
#else
    .lacks = "libcfitsio-dev",
#endif
};
