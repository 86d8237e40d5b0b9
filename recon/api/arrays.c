#include "recon/api/handle.h"

#include <string.h>

struct image image_over(const float *values, sartre_shape shape)
{
    return (struct image){shape.columns, shape.rows, shape.pages, (float *)values};
}

struct callers_arrays arrays_of(const float *projections, sartre_shape scan, const float *volume,
                                sartre_shape grid)
{
    return (struct callers_arrays){image_over(projections, scan), image_over(volume, grid)};
}

sartre_status new_array_create(struct new_array *array, struct image shape, struct error *error)
{
    if (!array->allocator)
        return REFUSE(error, "the allocator is NULL; give a function");
    array->image = shape;
    array->image.values =
        array->allocator(array->context, (sartre_shape){shape.columns, shape.rows, shape.pages});
    return array->image.values ? SARTRE_OK
                               : FAIL(error, "out of host memory for a result of %d x %d x %d",
                                      shape.columns, shape.rows, shape.pages);
}

static sartre_status begin_new(void *array, struct image shape, struct statistics values,
                               struct error *error)
{
    TRY(writer_check_finite(shape, values, error));
    return new_array_create(array, shape, error);
}

struct page_writer new_array_writer(struct new_array *array)
{
    struct page_writer writer = writer_over(&array->image);
    writer.begin = begin_new;
    return writer;
}

sartre_status refuse_given(const struct options *options, const char *const *names,
                           const char *reason, struct error *error)
{
    for (; *names; names++)
        if (option_text(options, option_named(*names, FOR_RECONSTRUCT)))
            return REFUSE(error, "--%s %s; set it to NULL", *names, reason);
    return SARTRE_OK;
}

sartre_status arrays_check_scan(const struct options *options, struct error *error)
{
    const bool has_files = options->source.inputs.count > 0;
    if (!options->source.array)
        return has_files ? SARTRE_OK
                         : REFUSE(error, "there is no scan; give an array, or set input");
    TRY(image_check_shape(options->source.array, error));
    return has_files ? REFUSE(error, "input is for files, not arrays; set it to NULL") : SARTRE_OK;
}

sartre_status arrays_take_shapes(struct options *options, const struct callers_arrays *arrays,
                                 struct error *error)
{
    const struct image *volume = &arrays->volume;
    TRY(arrays_check_scan(options, error));
    TRY(image_check_shape(volume, error));
    TRY(refuse_given(options, (const char *[]){"size", "center-sweep", NULL},
                     "is for files, not arrays", error));
    memcpy(options->size, (int[]){volume->columns, volume->rows, volume->pages},
           sizeof options->size);
    return SARTRE_OK;
}

sartre_status arrays_check(const struct callers_arrays *arrays, struct error *error)
{
    const struct image *a = &arrays->projections, *b = &arrays->volume;
    if (!a->values || !b->values)
        return REFUSE(error, "the %s NULL; give an array",
                      b->values ? "projections are" : "volume is");
    const uintptr_t first = (uintptr_t)a->values, second = (uintptr_t)b->values;
    if (first <= second ? second - first < sizeof(float) * (uint64_t)image_count(a)
                        : first - second < sizeof(float) * (uint64_t)image_count(b))
        return REFUSE(
            error,
            "the projections and the volume overlap in memory; give each an array of its own");
    return SARTRE_OK;
}
