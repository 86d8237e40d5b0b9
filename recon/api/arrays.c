#include "recon/api/handle.h"

#include <string.h>

struct callers_arrays arrays_of(const float *projections, sartre_shape scan, const float *volume,
                                sartre_shape grid)
{
    return (struct callers_arrays){{scan.columns, scan.rows, scan.pages, (float *)projections},
                                   {grid.columns, grid.rows, grid.pages, (float *)volume}};
}

sartre_status refuse_given(const struct options *options, const char *const *names,
                           const char *reason, struct error *error)
{
    for (; *names; names++)
        if (option_text(options, option_named(*names, FOR_RECONSTRUCT)))
            return REFUSE(error, "--%s %s; set it to NULL", *names, reason);
    return SARTRE_OK;
}

sartre_status arrays_take_shapes(struct options *options, const struct callers_arrays *arrays,
                                 struct error *error)
{
    const struct image *volume = &arrays->volume;
    TRY(image_check_shape(&arrays->projections, error));
    TRY(image_check_shape(volume, error));
    if (options->source.inputs.count > 0)
        return REFUSE(error, "input is for files, not arrays; set it to NULL");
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
