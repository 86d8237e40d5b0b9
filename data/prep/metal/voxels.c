#include "data/prep/metal/voxels.h"

#include "data/prep/order.h"

#include <stdlib.h>
#include <string.h>

/* Metal stands this many deviations of a slice's noise above half the threshold. Noise is two or
 * three times as strong in the middle of an object as in the slice as a whole. */
#define CLEAR_OF_NOISE 10

enum { NOISE_SAMPLES = 4096 };

/* By 1-2-1 along both axes, which removes most of the ramp filter's noise and aliasing. */
static float smoothed(const struct image *slice, int x, int y)
{
    float sum = 0;
    for (int down = -1; down <= 1; down++) {
        const float *row = image_row(slice, 0, MIN(MAX(y + down, 0), slice->rows - 1));
        sum += (down ? 1.0F : 2.0F) *
               (row[MAX(x - 1, 0)] + 2 * row[x] + row[MIN(x + 1, slice->columns - 1)]);
    }
    return sum / 16;
}

static float noise_of(const struct image *slice)
{
    float steps[NOISE_SAMPLES];
    for (int i = 0; i < NOISE_SAMPLES; i++) {
        const int x = i % 64 * slice->columns / 64, y = i / 64 * slice->rows / 64;
        steps[i] = fabsf(smoothed(slice, x, y) - smoothed(slice, MAX(x - 3, 0), y));
    }
    return DEVIATIONS_A_MEDIAN * order_median(steps, NOISE_SAMPLES) / sqrtf(2);
}

/* `marks` has a border of one voxel. */
static void mark_metal(const struct image *slice, double threshold, bool *marks)
{
    const double least = fmax(threshold, threshold / 2 + CLEAR_OF_NOISE * noise_of(slice));
    const int64_t width = slice->columns + 2;
    for (int y = 0; y < slice->rows; y++)
        for (int x = 0; x < slice->columns; x++)
            if (image_row(slice, 0, y)[x] > least && smoothed(slice, x, y) > least) {
                bool *mark = marks + (y + 1) * width + x + 1;
                mark[0] = mark[-1] = mark[1] = mark[-width] = mark[width] = true;
            }
}

static sartre_status append(struct metal_voxels *voxels, struct metal_voxel voxel,
                            struct error *error)
{
    if (voxels->count > image_count(&voxels->shape) / 4)
        return REFUSE(
            error, "--metal %g takes over a quarter of the volume for metal; give a higher value",
            voxels->threshold);
    if (voxels->count == voxels->capacity) {
        struct metal_voxel *longer;
        TRY(ALLOCATE(longer, 2 * voxels->count + 1024, error));
        if (voxels->list)
            memcpy(longer, voxels->list, (size_t)voxels->count * sizeof *longer);
        free(voxels->list);
        voxels->list = longer;
        voxels->capacity = 2 * voxels->count + 1024;
    }
    voxels->list[voxels->count++] = voxel;
    return SARTRE_OK;
}

static sartre_status take_slice(struct metal_voxels *voxels, const struct image *slice, int z,
                                struct error *error)
{
    if (magnitude_of(slice->values, image_count(slice)).largest <= voxels->threshold)
        return SARTRE_OK;
    const int64_t width = slice->columns + 2;
    bool *marks;
    sartre_status status;
    ATTEMPT(ALLOCATE(marks, width * (slice->rows + 2), error));
    mark_metal(slice, voxels->threshold, marks);
    for (int y = 0; y < slice->rows; y++)
        for (int x = 0; x < slice->columns; x++)
            if (marks[(y + 1) * width + x + 1])
                ATTEMPT(append(voxels, (struct metal_voxel){x, y, z, image_row(slice, 0, y)[x]},
                               error));
clean_up:
    free(marks);
    return status;
}

static struct image slice_of(const struct image *slices, int page)
{
    return (struct image){slices->columns, slices->rows, 1, image_row(slices, page, 0)};
}

static sartre_status begin_taking(void *context, struct image shape, struct statistics values,
                                  struct error *error)
{
    struct metal_voxels *voxels = context;
    voxels->shape = shape;
    return writer_check_finite(shape, values, error);
}

static sartre_status take(void *voxels, int first, const struct image *slices, struct error *error)
{
    for (int page = 0; page < slices->pages; page++) {
        const struct image slice = slice_of(slices, page);
        TRY(take_slice(voxels, &slice, first + page, error));
    }
    return SARTRE_OK;
}

struct page_writer metal_voxels_writer(struct metal_voxels *voxels)
{
    return (struct page_writer){begin_taking, take, voxels};
}

static int compare(const void *first, const void *second)
{
    const struct metal_voxel *a = first, *b = second;
    return a->z != b->z ? a->z - b->z : a->y != b->y ? a->y - b->y : a->x - b->x;
}

void metal_voxels_sort(struct metal_voxels *voxels)
{
    qsort(voxels->list, (size_t)voxels->count, sizeof *voxels->list, compare);
}

int64_t metal_voxels_seek(const struct metal_voxels *voxels, int x, int y, int z)
{
    const struct metal_voxel sought = {x, y, z, 0};
    int64_t first = 0, end = voxels->count;
    while (first < end) {
        const int64_t middle = (first + end) / 2;
        if (compare(&voxels->list[middle], &sought) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Moves a voxel of the list into the written volume, and says whether it lies there. */
static bool place(const struct metal_pasting *job, int64_t index, struct metal_voxel *voxel)
{
    const struct image *shape = &job->voxels->shape;
    const struct metal_voxel own = job->voxels->list[index];
    const int around = job->margins.around, above = job->margins.above;
    *voxel = (struct metal_voxel){own.x - around, own.y - around, own.z - above,
                                  MIN(own.value, job->most)};
    return MIN(MIN(voxel->x, voxel->y), voxel->z) >= 0 && own.x < shape->columns - around &&
           own.y < shape->rows - around && own.z < shape->pages - above;
}

static sartre_status begin_pasting(void *context, struct image shape, struct statistics values,
                                   struct error *error)
{
    const struct metal_pasting *job = context;
    struct metal_voxel voxel;
    for (int64_t i = 0; i < job->voxels->count && !isnan(values.high); i++)
        if (place(job, i, &voxel))
            values.high = MAX(values.high, voxel.value);
    return job->to->begin(job->to->context, shape, values, error);
}

static sartre_status paste(void *context, int first, const struct image *slices,
                           struct error *error)
{
    const struct metal_pasting *job = context;
    const int z = first + job->margins.above;
    const int64_t start = metal_voxels_seek(job->voxels, 0, 0, z),
                  end = metal_voxels_seek(job->voxels, 0, 0, z + slices->pages);
    if (start == end)
        return job->to->put(job->to->context, first, slices, error);
    struct image copy;
    TRY(image_create(&copy, slices->columns, slices->rows, slices->pages, error));
    memcpy(copy.values, slices->values, (size_t)image_count(slices) * sizeof *copy.values);
    struct metal_voxel voxel;
    for (int64_t i = start; i < end; i++)
        if (place(job, i, &voxel)) {
            float *to = &image_row(&copy, voxel.z - first, voxel.y)[voxel.x];
            *to = MAX(*to, voxel.value); /* beside the metal, the first volume has dark streaks */
        }
    const sartre_status status = job->to->put(job->to->context, first, &copy, error);
    image_free(&copy);
    return status;
}

struct page_writer metal_pasting_writer(struct metal_pasting *pasting)
{
    return (struct page_writer){begin_pasting, paste, pasting};
}
