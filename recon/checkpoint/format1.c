#include "recon/checkpoint/format1.h"

#include "data/checksum.h"

/* Four marks come first. Four numbers that follow from the residuals come after AT_DONE. */
enum { AT_DONE = 4, AT_ITERATIONS = 9 };

json_t *format1_header(const double *numbers, int count)
{
    if (count < AT_ITERATIONS || count != AT_ITERATIONS + 2 * numbers[AT_DONE])
        return NULL;
    json_t *iterations = json_array();
    for (int i = AT_ITERATIONS; i + 1 < count; i += 2)
        json_array_append_new(iterations, json_pack("[f,f]", numbers[i], numbers[i + 1]));
    return json_pack("{s:{s:f, s:f, s:f, s:f}, s:o}", "marks", "geometry", numbers[0], "grid",
                     numbers[1], FORMAT1_MARK, numbers[2], "data", numbers[3], "iterations",
                     iterations);
}

sartre_status format1_add_mark(struct fingerprint *fingerprint, const struct problem *problem,
                               const struct method *method, struct error *error)
{
    const double settings[] = {method->algorithm,
                               method->subsets,
                               method->relax,
                               method->decay,
                               method->limits.low,
                               method->limits.high,
                               method->momentum == MOMENTUM_ON,
                               method->weights[0],
                               method->start,
                               method->start == START_FBP ? method->window : 0};
    uint32_t sum = checksum(0, settings, sizeof settings);
    /* Format 1 had no ray weights and no other penalty, so no such job is this one. */
    sum += method_weights_rays(method) || method->edge != 0 || method->quadratic != 0;
    TRY(fingerprint_sum_start(problem, method, &sum, error));
    return fingerprint_mark(fingerprint, FORMAT1_MARK, sum, error);
}
