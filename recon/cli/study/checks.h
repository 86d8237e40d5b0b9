/* Checks of devices against what is known without them: exact integrals, the phantom itself, and
 * the algebra of a transpose. */
#ifndef RECON_CLI_STUDY_CHECKS_H
#define RECON_CLI_STUDY_CHECKS_H

#include "recon/job/job.h"
#include "recon/operator/images.h"

enum verdict { VERDICT_PASS, VERDICT_FAIL, VERDICT_SKIP };

extern const char *const verdict_names[];

struct check {
    char name[128];
    double value, limit; /* the value is NaN if there is none; the reason then says why */
    enum verdict verdict;
    struct error reason;
};

/* Starts as zeros, except `heard`, which is optional and is called with each new check. */
struct checks {
    struct check *list;
    int count, failed;
    void (*heard)(const struct check *check);
};

/* Adds a check. Unless it is skipped, it passes if its value is at most its limit. */
sartre_status checks_add(struct checks *checks, struct check check, struct error *error);
void checks_free(struct checks *checks);

/* A phantom, and a scan of it. */
struct specimen {
    struct problem problem;
    struct image truth;
};

/* The devices' projection of the truth against the scan: their relative L2 difference, and the
 * shift along the rows, in pixels, that would explain most of it. */
struct agreement {
    double error, shift;
};

/* The limit on that shift, in pixels. A correct geometry stays well below it. */
#define MAX_SHIFT 0.1

/* Unless it is NULL, `gap` gets |<Ax, y> / <x, By> - 1| for the truth x, the scan y, and the
 * backprojector B. */
sartre_status measure_pair(const struct specimen *specimen, const struct hardware *hardware,
                           struct agreement *agreement, double *gap, struct error *error);

/* The relative L2 difference of a reconstruction from an expected one. */
sartre_status measure_solution(const struct problem *problem, const struct method *method,
                               const struct hardware *hardware, const struct image *expected,
                               double *difference, struct error *error);

/* Checks each device's projectors, each algorithm, and many slabs against one (by the stated
 * exchange strategy, or else by each). What fails on the devices is a failed check, not an
 * error. */
sartre_status validate(const struct hardware *hardware, struct checks *checks, struct error *error);

/* Reconstructs and scores the job's phantom. It adds its checks, fills in the contents of the
 * outputs that the job has claimed, and starts a `report` for the caller to finish. */
sartre_status score_job(const struct options *options, const struct job *job, struct checks *checks,
                        struct contents *contents, json_t **report, struct error *error);

#endif
