#include "data/prep/hardening/slices.h"

#include "data/prep/filter.h"
#include "data/threads.h"

#include <stdlib.h>
#include <string.h>

/* A view in the section's plane: bin t has the ray `first` + t `step`. */
struct fan {
    struct ray first, step;
};

static double cross(vec3 a, vec3 b)
{
    return vec3_cross(a, b).z;
}

static struct fan fan_of(const struct geometry *geometry, int view, double first, double step)
{
    const double row = (geometry->rows - 1) / 2.0;
    const struct ray a = geometry_ray(geometry, view, first, row),
                     b = geometry_ray(geometry, view, first + step, row);
    return (struct fan){a, {vec3_sub(b.origin, a.origin), vec3_sub(b.direction, a.direction)}};
}

/* A point lands on bin along / depth. Both are linear in the point, and the depth is its distance
 * from the source, over the axis's. */
struct landing {
    double along, depth;
};

static struct landing landing_of(const struct fan *fan, double x, double y)
{
    const vec3 offset = vec3_sub((vec3){x, y, 0}, fan->first.origin);
    const double own = cross(fan->step.origin, fan->first.direction);
    const double axis = own + cross(fan->first.origin, fan->step.direction);
    return (struct landing){cross(offset, fan->first.direction) / axis,
                            (own - cross(offset, fan->step.direction)) / axis};
}

/* Where each voxel of a row lands: between `bin` and the next, by `part`. */
struct footprint {
    int bin;
    float part, magnification;
};

static void find_footprints(const struct slices *slices, int view, int y,
                            struct footprint *footprints)
{
    const double middle = (slices->size - 1) / 2.0, voxel = slices->voxel;
    const struct landing start =
                             landing_of(&slices->fans[view], -middle * voxel, (y - middle) * voxel),
                         next = landing_of(&slices->fans[view], (1 - middle) * voxel,
                                           (y - middle) * voxel);
    for (int x = 0; x < slices->size; x++) {
        const double magnification = 1 / (start.depth + x * (next.depth - start.depth));
        const double t = (start.along + x * (next.along - start.along)) * magnification;
        footprints[x] = t >= 0 && t < slices->size - 1 && slices_hold(slices, x, y, 0)
                            ? (struct footprint){(int)t, (float)(t - (int)t), (float)magnification}
                            : (struct footprint){0};
    }
}

/* The rows cover the object's shadow and some air, so that a small object gets fine voxels. */
static void frame_rows(struct slices *slices)
{
    const struct span shadow = slices->sections->shadow;
    const struct geometry *geometry = &slices->sections->geometry;
    const struct fan columns = fan_of(geometry, 0, 0, 1);
    const double axis =
        fmin(fmax(landing_of(&columns, 0, 0).along, 0), geometry->columns - 1) + 0.5;
    const double radius = fmax(axis - shadow.first, shadow.end - axis);
    const double reach = fmin(1.15 * radius + 4, fmax(axis, geometry->columns - axis));
    slices->bin = (int)ceil(2 * reach / MAX_SLICE_SIZE);
    slices->size = MAX((int)(2 * reach / slices->bin), 2);
    const double half = slices->size * slices->bin / 2.0;
    slices->filled = radius / half;
    slices->first_column = (int)lround(axis - half);
    const struct ray outermost = geometry_ray(geometry, 0, axis - 0.5 + half, 0);
    slices->voxel = 2 * fabs(ray_axis_distance(outermost)) / slices->size;
    for (int view = 0; view < geometry->view_count; view++)
        slices->fans[view] =
            fan_of(geometry, view, slices->first_column + (slices->bin - 1) / 2.0, slices->bin);
}

/* The curves act on each ray before it is binned, as the correction will. */
struct responses slices_binned_ray(const struct slices *slices, int section, int view, int t)
{
    const struct image *rays = &slices->sections->sinograms;
    const int first = slices->first_column + t * slices->bin;
    const struct span columns =
        span_intersect((struct span){first, first + slices->bin}, (struct span){0, rays->columns});
    struct responses sum = {0};
    FOR_SPAN (column, columns)
        for (int k = 0; k < CURVES; k++)
            sum.of[k] +=
                (float)hardening_at(&blend_curves[k], image_row(rays, section, view)[column] /
                                                          slices->sections->thickest);
    return sum;
}

static void filter_view(void *context, int view)
{
    const struct slices *slices = context;
    const struct level_sections *sections = slices->sections;
    const struct fan *fan = &slices->fans[view];
    const vec3 source = sections->geometry.views[view].source;
    const int size = slices->size;
    float weights[MAX_SLICE_SIZE], taps[MAX_SLICE_SIZE];
    for (int t = 0; t < size; t++) {
        const vec3 ray = vec3_step(fan->first.direction, t, fan->step.direction);
        const double cosine = fabs(ray.x * source.x + ray.y * source.y) /
                              (hypot(ray.x, ray.y) * hypot(source.x, source.y));
        const double column = slices->first_column + (t + 0.5) * slices->bin - 0.5;
        weights[t] = (float)(cosine * sections->spacings[view] *
                             redundancy_share(&sections->redundancy, view, column));
        taps[t] = (float)window_tap(WINDOW_HANN, t);
    }
    for (int section = 0; section < slices->count; section++) {
        struct responses filtered[MAX_SLICE_SIZE] = {0};
        for (int t = 0; t < size; t++) {
            const struct responses ray = slices_binned_ray(slices, section, view, t);
            for (int to = 0; to < size; to++)
                responses_add(&filtered[to], weights[t] * taps[abs(to - t)], ray);
        }
        memcpy(slices->rows + ((int64_t)section * sections->geometry.view_count + view) * size,
               filtered, (size_t)size * sizeof *filtered);
    }
}

static void backproject_row(void *context, int y)
{
    const struct slices *slices = context;
    const int size = slices->size, views = slices->sections->geometry.view_count;
    struct footprint footprints[MAX_SLICE_SIZE];
    for (int view = 0; view < views; view++) {
        find_footprints(slices, view, y, footprints);
        for (int slice = 0; slice < slices->count; slice++) {
            const struct responses *row = slices->rows + ((int64_t)slice * views + view) * size;
            struct responses *voxels = slices->voxels + (int64_t)(slice * size + y) * size;
            struct responses *grain = slices->grain + (voxels - slices->voxels);
            for (int x = 0; x < size; x++) {
                const struct footprint at = footprints[x];
                const float weight = at.magnification * at.magnification;
                struct responses ray = {0};
                responses_add(&ray, 1 - at.part, row[at.bin]);
                responses_add(&ray, at.part, row[at.bin + 1]);
                responses_add(&voxels[x], weight, ray);
                responses_add(&grain[x], view % 2 ? -weight : weight, ray);
            }
        }
    }
}

sartre_status slices_create(struct slices *slices, const struct level_sections *sections,
                            struct error *error)
{
    const int views = sections->geometry.view_count;
    *slices = (struct slices){.count = sections->sinograms.pages, .sections = sections};
    TRY(ALLOCATE(slices->fans, views, error));
    frame_rows(slices);
    TRY(ALLOCATE(slices->rows, (int64_t)slices->count * views * slices->size, error));
    TRY(ALLOCATE(slices->voxels, (int64_t)slices->count * slices->size * slices->size, error));
    TRY(ALLOCATE(slices->grain, (int64_t)slices->count * slices->size * slices->size, error));
    threads_each(views, filter_view, slices);
    threads_each(slices->size, backproject_row, slices);
    return SARTRE_OK;
}

void slices_free(struct slices *slices)
{
    free(slices->voxels);
    free(slices->grain);
    free(slices->fans);
    free(slices->rows);
    *slices = (struct slices){0};
}
