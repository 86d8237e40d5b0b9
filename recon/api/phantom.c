/* The library's phantoms, and its scores of an image against one. */
#include "recon/api/handle.h"
#include "recon/job/scoring.h"
#include "recon/job/setup.h"

#include <string.h>

struct wanted {
    struct new_array array;
    bool is_scan;
};

static sartre_status make_phantom(sartre_job *job, struct options *options, void *context)
{
    struct wanted *wanted = context;
    struct error *error = &job->error;
    struct phantom phantom = {0};
    struct geometry geometry = {0};
    struct image image = {0};
    struct grid grid;
    sartre_status status;
    if (options->setup.center_auto)
        return REFUSE(error, "--center auto is only for reconstructing; give the column");
    ATTEMPT(setup_phantom(options, &phantom, &geometry, &grid, error));
    ATTEMPT(wanted->is_scan
                ? phantom_expose(phantom, &grid, &geometry, &options->exposure, &image, error)
                : phantom_volume(phantom, &grid, &image, error));
    ATTEMPT(new_array_create(&wanted->array, image, error));
    memcpy(wanted->array.image.values, image.values, sizeof(float) * (size_t)image_count(&image));
clean_up:
    image_free(&image);
    geometry_free(&geometry);
    phantom_free(&phantom);
    return status;
}

sartre_status sartre_phantom_volume(sartre_job *job, sartre_allocator *allocator, void *context)
{
    return handle_run(job, NULL, make_phantom,
                      &(struct wanted){{.allocator = allocator, context}, false});
}

sartre_status sartre_phantom_scan(sartre_job *job, sartre_allocator *allocator, void *context)
{
    return handle_run(job, NULL, make_phantom,
                      &(struct wanted){{.allocator = allocator, context}, true});
}

struct comparison {
    struct image image, reference;
    double range;
};

static sartre_status compare(sartre_job *job, struct options *options, void *context)
{
    (void)options;
    const struct comparison *pair = context;
    struct error *error = &job->error;
    if (!pair->image.values || !pair->reference.values)
        return REFUSE(error, "the image or the reference is NULL; give two arrays");
    if (!(pair->range >= 0 && pair->range < INFINITY))
        return REFUSE(error, "the data range is %g; give a positive number, or 0", pair->range);
    TRY(image_check_shape(&pair->image, error));
    struct scorecard card = {0};
    sartre_status status =
        scorecard_fill(&card, &pair->image, &pair->reference, pair->range, error);
    if (status == SARTRE_OK)
        status = handle_report(job, scorecard_json(&card));
    shells_free(&card.shells);
    return status;
}

sartre_status sartre_compare(sartre_job *job, const float *image, const float *reference,
                             sartre_shape shape, double data_range)
{
    handle_clear_report(job);
    return handle_run(
        job, NULL, compare,
        &(struct comparison){image_over(image, shape), image_over(reference, shape), data_range});
}
