/* The steps of job_open, each in a file of its own. Private to recon/job/. */
#ifndef RECON_JOB_STEPS_H
#define RECON_JOB_STEPS_H

#include "recon/job/job.h"

/* What is found from the data is rounded, so that what is printed is exactly what is used. */
static inline double rounded(double value, double steps)
{
    return round(steps * value) / steps;
}

/* Such a checkpoint records no settings. It was made from unmended rays, with the method that
 * follows from the sizes alone. */
bool resumes_format_1(const struct options *options);

/* Opens the scan, and refuses whatever settings can be seen to be wrong without its pixels. */
sartre_status input_open(struct job *job, const struct options *options, struct error *error);

/* Finds what the options leave open of the geometry, and gives the problem a reader of
 * corrected line integrals. */
sartre_status input_read(struct job *job, const struct options *options, struct error *error);

/* Opens the scan's files, and finds whether a page is a view or a sinogram. */
sartre_status open_in_layout(struct job *job, const struct options *options, struct error *error);

/* Finds the angles' range or unit. It does not yet change the scan's geometry. */
sartre_status settle_angles(struct job *job, const struct options *options, struct error *error);

/* The scan with its present orbit and angles, for the searches in data/prep/consistency. */
struct turning turning_of(const struct scan *scan, const struct steadying *rays);

/* Chooses the bands of rows that the searches read, unless the job has them already. */
sartre_status need_bands(struct job *job, struct error *error);

/* Refuses views that lie sideways. */
sartre_status check_upright(const struct job *job, const struct options *options,
                            struct error *error);

/* A step of settle_axis. Finds the orbit's tilt and central row. `center` is what that shows of
 * orbit.center in the reader's columns, and `knowledge` what is left open of the tilt. */
sartre_status settle_pose(struct job *job, const struct options *options, struct estimate *center,
                          enum tilt_knowledge *knowledge, struct error *error);

/* Finds the centre, the tilt and the direction. It does not yet change the scan's geometry. */
sartre_status settle_axis(struct job *job, const struct options *options, struct error *error);

/* The rays of one connected scan, or all rays of a plain one. The window must outlive them. */
struct steadying rays_of_part(const struct job *job, int part, struct view_window *window);

/* After settle_axis: finds each connected scan's own axis, and which way their heights count. */
sartre_status settle_parts(struct job *job, const struct notes *notes, struct error *error);

/* Before the scan is framed: estimates the shape of an object that is wider than the field. */
sartre_status find_body(struct job *job, const struct options *options, struct error *error);

/* If the scan has metal above this threshold, fits the hardening anew to a binned scan without it.
 */
sartre_status metal_refit_hardening(struct job *job, double threshold, struct error *error);

/* With --metal, while the problem's reader is still the whole scan's: sets the threshold. */
sartre_status metal_survey(struct job *job, const struct options *options, struct error *error);

/* Once the grid is known: finds the metal, and replaces the rays through it. */
sartre_status metal_remove(struct job *job, const struct notes *notes, struct error *error);

/* Once the grid is known: finds the margins, and leaves out the rays that do not see the grid. */
sartre_status settle_extent(struct job *job, const struct options *options, struct error *error);

/* With no input: sets a phantom, a grid and a scan, which by default is the standard cone. */
sartre_status simulation_open(struct job *job, const struct options *options, struct error *error);

/* Makes the phantom's projections. */
sartre_status simulation_run(struct job *job, const struct options *options, struct error *error);

/* Opens the file that --ray-weights names, if there is one, and checks its shape. */
sartre_status ray_weights_open(struct job *job, const struct options *options, struct error *error);

/* While the problem's reader is still the scan's: finds the weights of those rays, and leaves out
 * the rays whose weight is 0. */
sartre_status ray_weights_read(struct job *job, const struct notes *notes, struct error *error);

/* Once the problem has its rays: gives it their weights. */
void ray_weights_follow(struct job *job);

/* The corrected scan before it is cut to --rows, binned and resampled. */
struct unframed {
    struct page_reader projections; /* zeros in a draft, which is taken to have no noise */
    struct pitch pitch;
};

/* Completes the method for the problem as it has been posed. */
sartre_status choose_method(struct job *job, const struct options *options,
                            const struct unframed *scan, struct error *error);

/* Opens the file that --init names, if there is one. */
sartre_status start_open(struct job *job, const struct options *options, struct error *error);

/* Once the grid and its margins are known: checks the file, and makes it the problem's start. */
sartre_status start_read(struct job *job, const struct notes *notes, struct error *error);

#endif
