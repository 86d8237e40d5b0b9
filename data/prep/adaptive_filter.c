/* Wiener's filter passes 1 / (1 + noise / signal). So if the window passes h at some frequency, a
 * ray with v times the variance should get the further gain 1 / (h + (1 - h) v). One step of
 * diffusion, or of its reverse, gives that gain in the middle of the window's band. */
#include "data/prep/adaptive_filter.h"

#include "data/span.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 16 }; /* loops of a fixed length become vector instructions */

/* In strides. A feature up to about this wide takes its surroundings' variance. */
enum { REACH = 3 };

/* A part of the difference between two rays flows from one to the other: `scale` times the loss of
 * gain, but at most `most`. */
struct diffusion {
    int stride; /* the distance between those rays, which grows as the window's band shrinks */
    float exponent, level, middle, scale, most;
};

/* A flow of c has the response 1 - 4 c sin^2(pi stride frequency). `most` keeps that from turning
 * negative within the window. */
static struct diffusion diffusion_for(struct noise_law law, double cutoff, double middle)
{
    const int stride = (int)(1 / cutoff + 1e-6);
    const double angle = M_PI * stride * cutoff / 2;
    return (struct diffusion){stride,
                              (float)law.exponent,
                              (float)law.level,
                              (float)middle,
                              (float)(0.25 / pow(sin(angle / 2), 2)),
                              (float)(0.25 / pow(sin(angle), 2))};
}

/* For x from -16 to 16. It is within 7% of exp(x) from -2 to 2, beyond which the gain is near its
 * limit. */
static inline float rough_exp(float x)
{
    float power = 1 + x / 32;
    power *= power, power *= power, power *= power, power *= power;
    return power * power;
}

/* The mean of two rays sets their variance, since its noise is independent of their difference's.
 * It is held between the values further out on both sides. A zinger would otherwise be sharpened,
 * and a thin wire blurred. */
static void find_flows(struct diffusion with, const float *restrict left, float *restrict flows)
{
    const float *right = left + with.stride, *before = left - (int64_t)REACH * with.stride,
                *after = right + (int64_t)REACH * with.stride;
    float depths[LANES];
    for (int i = 0; i < LANES; i++) {
        const float mean = (left[i] + right[i]) / 2;
        const float low = MIN(before[i], after[i]), high = MAX(before[i], after[i]);
        const float raised = MAX(mean, low);
        const float depth = with.exponent * MIN(raised, high) - with.level;
        const float above = MAX(depth, -16.0F);
        depths[i] = MIN(above, 16.0F);
    }
    for (int i = 0; i < LANES; i++) {
        const float loss = 1 - 1 / (with.middle + (1 - with.middle) * rough_exp(depths[i]));
        flows[i] = MIN(with.scale * loss, with.most) * (right[i] - left[i]);
    }
}

static void add_flows(float *restrict rays, const float *restrict in, const float *restrict out)
{
    for (int i = 0; i < LANES; i++)
        rays[i] += in[i] - out[i];
}

sartre_status adapt_rows(struct noise_law law, double cutoff, double middle, struct image *rows,
                         struct error *error)
{
    const struct diffusion with = diffusion_for(law, cutoff, middle);
    const int columns = rows->columns, pairs = columns - with.stride;
    if (pairs <= 0)
        return SARTRE_OK;
    /* Both arrays are padded. The rays go on as they end, and nothing flows through a row's ends.
     */
    const int pad = REACH * with.stride;
    const int64_t room = columns + 2 * pad + LANES;
    float *memory;
    TRY(ALLOCATE(memory, 2 * room, error));
    float *rays = memory + pad, *flows = rays + room;
    for (int line = 0; line < rows->pages * rows->rows; line++) {
        float *row = image_row(rows, 0, line);
        memcpy(rays, row, sizeof *row * (size_t)columns);
        for (int i = 0; i < pad; i++)
            rays[-1 - i] = row[0], rays[columns + i] = row[columns - 1];
        for (int i = 0; i < pairs; i += LANES)
            find_flows(with, rays + i, flows + i);
        memset(flows + pairs, 0, sizeof *flows * LANES);
        for (int i = 0; i < columns; i += LANES)
            add_flows(rays + i, flows + i, flows + i - with.stride);
        memcpy(row, rays, sizeof *row * (size_t)columns);
    }
    free(memory);
    return SARTRE_OK;
}
