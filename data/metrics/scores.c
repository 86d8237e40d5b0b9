#include "data/metrics/scores.h"

#include "data/span.h"
#include "data/threads.h"

#include <math.h>

enum { PARTS = 64 };

/* Sums of two images' values (each less an origin), products and squared differences. */
struct sums {
    double a, b, aa, bb, ab, differences;
};

struct summing {
    const struct image *a, *b;
    double origin_a, origin_b;
    struct sums parts[PARTS];
};

static struct sums sums_add(struct sums s, struct sums t)
{
    return (struct sums){s.a + t.a,   s.b + t.b,   s.aa + t.aa,
                         s.bb + t.bb, s.ab + t.ab, s.differences + t.differences};
}

static void sum_part(void *context, int part)
{
    struct summing *job = context;
    const int64_t count = image_count(job->a), share = count / PARTS + 1;
    const int64_t end = MIN(count, share * (part + 1));
    struct sums sums = {0};
    for (int64_t i = share * part; i < end; i++) {
        const double a = job->a->values[i] - job->origin_a, b = job->b->values[i] - job->origin_b;
        const double difference = (double)job->a->values[i] - job->b->values[i];
        sums = sums_add(sums, (struct sums){a, b, a * a, b * b, a * b, difference * difference});
    }
    job->parts[part] = sums;
}

static struct sums sums_about(const struct image *a, const struct image *b, double origin_a,
                              double origin_b)
{
    struct summing job = {.a = a, .b = b, .origin_a = origin_a, .origin_b = origin_b};
    threads_each(PARTS, sum_part, &job);
    struct sums all = {0};
    for (int i = 0; i < PARTS; i++)
        all = sums_add(all, job.parts[i]);
    return all;
}

/* Sums about the means, in a second pass, since an offset can dwarf the contrast. Each mean is
 * rounded to float so that a constant image has exactly no variance. */
static double correlation_of(const struct image *a, const struct image *b, struct sums plain)
{
    const double count = (double)image_count(a);
    const struct sums s = sums_about(a, b, (float)(plain.a / count), (float)(plain.b / count));
    const double spread = sqrt((s.aa - s.a * s.a / count) * (s.bb - s.b * s.b / count));
    return spread > 0 ? (s.ab - s.a * s.b / count) / spread : 0;
}

double scores_range(const struct image *reference)
{
    const struct statistics values = image_statistics(reference);
    if (values.high > values.low)
        return (double)values.high - values.low;
    return values.high != 0 ? fabsf(values.high) : 1;
}

sartre_status scores_of(const struct image *a, const struct image *reference, double range,
                        struct scores *scores, struct error *error)
{
    if (a->columns != reference->columns || a->rows != reference->rows ||
        a->pages != reference->pages)
        return REFUSE(error,
                      "the image is %d x %d x %d, but the reference is %d x %d x %d; give two of "
                      "one shape",
                      a->columns, a->rows, a->pages, reference->columns, reference->rows,
                      reference->pages);
    const struct sums sums = sums_about(a, reference, 0, 0);
    if (!isfinite(sums.differences))
        return REFUSE(error, "the %s has values that are NaN or infinite; replace them first",
                      isfinite(sums.aa) ? "reference" : "image");
    if (sums.differences == 0) {
        *scores = (struct scores){.psnr = INFINITY, .ssim = 1, .correlation = 1};
        return SARTRE_OK;
    }
    range = range > 0 ? range : scores_range(reference);
    scores->rmse = sqrt(sums.differences / (double)image_count(a));
    scores->error = sums.bb > 0 ? sqrt(sums.differences / sums.bb) : INFINITY;
    scores->psnr = 20 * log10(range / scores->rmse);
    scores->correlation = correlation_of(a, reference, sums);
    return ssim_of(a, reference, range, &scores->ssim, error);
}
