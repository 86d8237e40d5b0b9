/* An object turns about the axis, so it moves along the rows, and the sums of rows stay nearly the
 * same. If those of the columns do instead, the views may lie sideways. A beam that drifts up and
 * down looks like that too, so a small copy of the scan is then judged both ways. */
#include "data/prep/consistency/consistency.h"
#include "data/prep/consistency/pyramid.h"

enum { GLANCED_VIEWS = 7, JUDGED_VIEWS = 91, PIXELS = 128 * 128 };

/* Reads views that are evenly spread from the first to the last. `angles` may be NULL. */
static sartre_status read_small(const struct turning *scan, int count, struct pyramid *small,
                                double *angles, struct error *error)
{
    const struct page_reader *reader = &scan->projections;
    struct term terms[JUDGED_VIEWS];
    for (int i = 0; i < count; i++) {
        terms[i] = (struct term){i, (int)lround(i * (reader->pages - 1.0) / (count - 1)), 1};
        if (angles && scan->angles)
            angles[i] = scan->angles[terms[i].view];
    }
    return pyramid_read(small, reader, pyramid_bin(reader, PIXELS, 1), terms, count, error);
}

static sartre_status transpose(const struct image *views, struct image *turned, struct error *error)
{
    TRY(image_create(turned, views->rows, views->columns, views->pages, error));
    for (int page = 0; page < views->pages; page++)
        for (int row = 0; row < views->rows; row++)
            for (int column = 0; column < views->columns; column++)
                image_row(turned, page, column)[row] = image_row(views, page, row)[column];
    return SARTRE_OK;
}

/* The variance over the rows of how their means change from view to view. */
static double change_of_rows(const struct image *views)
{
    double variance = 0;
    for (int page = 1; page < views->pages; page++) {
        double sum = 0, squares = 0;
        for (int row = 0; row < views->rows; row++) {
            const float *now = image_row(views, page, row), *then = image_row(views, page - 1, row);
            double change = 0;
            for (int i = 0; i < views->columns; i++)
                change += isnan(now[i] - then[i]) ? 0 : (now[i] - then[i]) / (double)views->columns;
            sum += change / views->rows, squares += change * change / views->rows;
        }
        variance += squares - sum * sum;
    }
    return variance;
}

static sartre_status back(struct turning scan, const struct image *views, struct backing *backing,
                          struct error *error)
{
    struct bands bands;
    scan.projections = reader_of(views);
    scan.orbit.center = (views->columns - 1) / 2.0;
    scan.orbit.center_row = (views->rows - 1) / 2.0;
    TRY(bands_choose(&scan, &bands, error));
    return backing_of(&scan, &bands, backing, error);
}

sartre_status views_lie_sideways(const struct turning *scan, bool *sideways, struct error *error)
{
    const struct page_reader *reader = &scan->projections;
    struct pyramid small = {0};
    struct image turned = {0};
    *sideways = false;
    if (reader->pages < GLANCED_VIEWS || pyramid_bin(reader, PIXELS, 1) == 0)
        return SARTRE_OK;
    sartre_status status;
    ATTEMPT(read_small(scan, GLANCED_VIEWS, &small, NULL, error));
    ATTEMPT(transpose(small.levels, &turned, error));
    /* Noise alone changes a short line's mean more than a long one's. */
    if (!(change_of_rows(small.levels) >
          2 * fmax((double)reader->rows / reader->columns, 1) * change_of_rows(&turned)))
        goto clean_up;
    pyramid_free(&small);
    image_free(&turned);
    double angles[JUDGED_VIEWS];
    ATTEMPT(read_small(scan, MIN(reader->pages, JUDGED_VIEWS), &small, angles, error));
    ATTEMPT(transpose(small.levels, &turned, error));
    struct turning copy = *scan;
    struct backing as_given, as_turned;
    copy.angles = scan->angles ? angles : NULL;
    copy.orbit.pixel *= small.bin;
    ATTEMPT(back(copy, small.levels, &as_given, error));
    ATTEMPT(back(copy, &turned, &as_turned, error));
    /* The bands of a round body show no turning, but they do show which way it mirrors. */
    *sideways = backing_prefers(&as_turned, &as_given) ||
                (as_turned.mirror < 0.05 && fmin(as_given.mirror, as_given.misfit) > 0.5);
clean_up:
    pyramid_free(&small);
    image_free(&turned);
    return status;
}
