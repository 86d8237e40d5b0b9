#include "data/prep/resample.h"

/* Bins an axis, dropping left-over pixels at both ends. Fewer pixels than `bin` still make one. */
static struct axis binned(int count, int bin)
{
    const int unused = count % bin / 2;
    return count < bin ? (struct axis){count, 1, (count - 1) / 2.0, bin}
                       : (struct axis){count, count / bin, unused + (bin - 1) / 2.0, bin};
}

/* Centres `count` bins on the old middle, even if each then takes half a pixel at its sides. That
 * keeps the rows of a parallel or fan beam on the grid's slices. */
static struct axis centred(struct axis axis, int count)
{
    return (struct axis){axis.old_count, count, (axis.old_count - 1 - (count - 1) * axis.step) / 2,
                         axis.step};
}

static struct axis axis_for(int count, double pixels_a_voxel)
{
    if (count > 1 && pixels_a_voxel >= 1.75)
        return binned(count, (int)fmin(round(pixels_a_voxel), count));
    if (count > 1 && pixels_a_voxel <= 0.66) {
        const int parts = (int)fmin(round(1 / pixels_a_voxel), 8);
        return (struct axis){count, count * parts, 0.5 / parts - 0.5, 1.0 / parts};
    }
    return (struct axis){count, count, 0, 1};
}

/* The old pixels that make up a new one: a box when binning, the two nearest otherwise. */
static struct span sources_of(struct axis axis, int index)
{
    const double centre = axis.first + index * axis.step, reach = fmax(axis.step / 2, 0.99);
    return span_intersect((struct span){(int)ceil(centre - reach), (int)floor(centre + reach) + 1},
                          (struct span){0, axis.old_count});
}

static double weight_of(struct axis axis, int index, int source)
{
    const double distance = fabs(axis.first + index * axis.step - source);
    return axis.step >= 1 ? fmin(1, (axis.step + 1) / 2 - distance) : 1 - distance;
}

/* The weighted mean of the old pixels. It is NaN only if all of them are. */
static float resample_pixel(const struct resampling *job, const struct image *old, int first_old,
                            int row, int column)
{
    const struct span rows = sources_of(job->rows, row), columns = sources_of(job->columns, column);
    double sum = 0, total = 0;
    FOR_SPAN (v, rows)
        FOR_SPAN (u, columns) {
            const float value = image_row(old, 0, v - first_old)[u];
            if (isnan(value))
                continue;
            const double weight = weight_of(job->rows, row, v) * weight_of(job->columns, column, u);
            sum += weight * value;
            total += weight;
        }
    return total > 0 ? (float)(sum / total) : NAN;
}

static sartre_status read_resampled(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    const struct resampling *job = context;
    const struct span needed = {sources_of(job->rows, rows.first).first,
                                sources_of(job->rows, rows.end - 1).end};
    struct image old;
    TRY(image_create(&old, job->from.columns, span_count(needed), 1, error));
    const sartre_status status = job->from.read(job->from.context, view, needed, old.values, error);
    FOR_SPAN (row, rows)
        for (int column = 0; column < job->columns.count; column++)
            *values++ = resample_pixel(job, &old, needed.first, row, column);
    image_free(&old);
    return status;
}

static void move_axis(struct axis axis, vec3 *middle, vec3 *step)
{
    const double shift = axis.first + axis.step * (axis.count - 1) / 2 - (axis.old_count - 1) / 2.0;
    *middle = vec3_step(*middle, shift, *step);
    *step = vec3_scale(axis.step, *step);
}

/* Returns whether there was anything to do. */
static bool wrap(struct resampling *job, struct page_reader *reader)
{
    if (job->columns.step == 1 && job->rows.step == 1)
        return false;
    *reader = (struct page_reader){
        job->columns.count, job->rows.count, reader->pages, read_resampled, job, reader->memory};
    reader->memory.row_bytes = (int64_t)((double)job->from.memory.row_bytes * job->rows.step);
    return true;
}

static bool resample(struct resampling *job, struct page_reader *projections,
                     struct geometry *geometry)
{
    if (!wrap(job, projections))
        return false;
    geometry->columns = job->columns.count;
    geometry->rows = job->rows.count;
    for (int i = 0; i < geometry->view_count; i++) {
        struct view *view = &geometry->views[i];
        move_axis(job->columns, &view->detector, &view->u);
        move_axis(job->rows, &view->detector, &view->v);
    }
    return true;
}

bool resample_for_grid(struct resampling *job, struct page_reader *projections,
                       struct geometry *geometry, const struct grid *grid)
{
    const struct pitch pitch = geometry_pitch(geometry);
    *job =
        (struct resampling){*projections, axis_for(geometry->columns, grid->voxel / pitch.column),
                            axis_for(geometry->rows, grid->spacing / pitch.row)};
    const struct axis rows = job->rows;
    if (geometry->beam != BEAM_CONE && rows.step > 1 &&
        fabs(grid->spacing / pitch.row - rows.step) < 1e-6)
        job->rows = centred(rows, rows.count + (rows.count + grid->nz) % 2);
    return resample(job, projections, geometry);
}

void resample_by_binning(struct resampling *job, struct page_reader *projections,
                         struct geometry *geometry, int bin)
{
    *job = (struct resampling){*projections, binned(geometry->columns, bin),
                               binned(geometry->rows, bin)};
    if (geometry->beam != BEAM_CONE)
        job->rows = centred(job->rows, job->rows.count);
    resample(job, projections, geometry);
}

void resample_alike(struct resampling *job, const struct resampling *original,
                    struct page_reader *reader)
{
    *job = (struct resampling){*reader, original->columns, original->rows};
    wrap(job, reader);
}
