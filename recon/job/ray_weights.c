#include "recon/job/steps.h"

/* A ray with less than this part of the file's mean weight is probably spoilt. FBP cannot weight
 * it, and iterations would be slow to remove its streak from their start. */
static const double DOUBTED = 0.02;

/* Voxels cannot fit the bright rays that graze an object as well as their counts promise. So every
 * ray gets this much more variance, in units of the open beam's. Without it, FISTA's error on the
 * Shepp-Logan phantom was up to a third larger. In a thick object the grazing rays would still
 * outweigh the others, so there every ray gets the variance of the object's median ray. */
static const double STEADY_VARIANCE = 8;

sartre_status ray_weights_open(struct job *job, const struct options *options, struct error *error)
{
    if (job->method.ray_weights != RAY_WEIGHTS_FILE)
        return SARTRE_OK;
    if (job->scan.views.stored.pages == 0)
        return REFUSE(error, "a file of weights needs its scan; give one, or --ray-weights counts");
    return weight_file_open(&job->weight_readers.file, job->method.ray_weights_path,
                            options->weight_array, &job->scan, &options->observer.notes, error);
}

static sartre_status weigh_by_counts(struct job *job, const struct notes *notes,
                                     struct error *error)
{
    const struct page_reader *rays = &job->problem.projections;
    struct ray_weights *weights = &job->weight_readers.weights;
    struct counts_scale scale;
    TRY(counts_scale_of(rays, levels_given(&job->scan.levels), &scale, error));
    weights->exponent = scale.exponent;
    weights->steady = fmax(STEADY_VARIANCE, scale.usual_variance);
    if (job->scan.levels.flat.values)
        weights->variances = open_beam_reader(&job->weight_readers.beam, &job->scan.levels, *rays);
    if (weights->exponent != 1)
        tell(notes, SARTRE_REMARK,
             "the line integrals p are too large for their noise to be logarithms of counts, so "
             "the counts are taken to fall as exp(-%.3g p)",
             weights->exponent);
    return SARTRE_OK;
}

sartre_status ray_weights_read(struct job *job, const struct notes *notes, struct error *error)
{
    struct weight_readers *readers = &job->weight_readers;
    struct page_reader *rays = &job->problem.projections;
    if (job->method.ray_weights == RAY_WEIGHTS_COUNTS)
        return weigh_by_counts(job, notes, error);
    if (job->method.ray_weights != RAY_WEIGHTS_FILE)
        return SARTRE_OK;
    TRY(weight_file_read(&readers->file, rays, &readers->weights.variances, error));
    readers->zeros = (struct ray_mask){*rays, readers->weights.variances, INFINITY};
    if (readers->file.has_zeros)
        *rays = ray_mask_reader(&readers->zeros);
    return SARTRE_OK;
}

static void follow_window(struct page_reader *reader, const struct row_window *window, int rows,
                          struct row_window *twin)
{
    if (window->from.read)
        reader_keep_rows(reader, (struct span){window->first, window->first + rows}, twin);
}

void ray_weights_follow(struct job *job)
{
    struct weight_readers *readers = &job->weight_readers;
    struct problem *problem = &job->problem;
    struct page_reader *variances = &readers->weights.variances;
    if (job->method.ray_weights == RAY_WEIGHTS_NONE)
        return;
    if (variances->read) {
        follow_window(variances, &job->framing.window, span_count(job->framing.rows),
                      &readers->framed);
        resample_alike(&readers->binning, &job->framing.binning, variances);
        resample_alike(&readers->resampling, &job->resampling, variances);
        follow_window(variances, &job->selection.window, problem->projections.rows,
                      &readers->selected);
    }
    readers->weights.projections = problem->projections;
    if (job->body.count > 0) { /* the counts also depend on what has been subtracted */
        readers->weights.projections = job->body.from;
        follow_window(&readers->weights.projections, &job->selection.window,
                      problem->projections.rows, &readers->measured);
    }
    problem->weights = ray_weights_reader(&readers->weights);
    if (job->method.ray_weights != RAY_WEIGHTS_FILE)
        return;
    const double most = readers->file.largest / (DOUBTED * readers->file.mean);
    readers->doubts = (struct ray_mask){problem->projections, *variances, (float)most};
    problem->trusted = ray_mask_reader(&readers->doubts);
}
