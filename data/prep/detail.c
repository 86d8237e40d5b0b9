/* By the Fourier slice theorem, the spectrum of the rows is that of the object, plus the noise. The
 * noise alone shows in the change over a run of views. A sample is one detector row in one run. */
#include "data/prep/detail.h"

#include "data/fourier.h"
#include "data/prep/gaps.h"
#include "data/prep/order.h"
#include "data/prep/ray_weights.h"
#include "data/prep/redundancy.h"
#include "data/prep/view_runs.h"

#include <stdlib.h>

enum { MOST_BANDS = 48, LEAST_COLUMNS = 16 };

/* A scintillator's blur makes noise up to about this much stronger at low frequencies than at high
 * ones. The real scans of docs/testing.md have 2 to 3. */
static const double COLOUR = 3;

/* The power of an edge falls eightfold in an octave. Over the last octave, phantoms keep about 0.8
 * of that rate's power if pixels average over their area, and 1.4 if they sample a point. */
static const double BLURRED = 1.1 / 8;

/* Powers are those of white noise with that variance. */
struct spectra {
    float whole[MOST_BANDS], changing[MOST_BANDS]; /* of a row, and of its difference over views */
    float roughness; /* the variance that the median third difference along the row suggests */
    float mass, width, change; /* the row's sum, the object's width, and the sum of `changing` */
    float variance; /* the mean that the rays' counts imply, in units of the open beam's */
};

struct analysis {
    struct fourier fourier;
    float *row;
    double exponent;                       /* of struct noise_law */
    int band_count, edges[MOST_BANDS + 1]; /* indices of frequencies, in half octaves downwards */
};

static void cut_bands(struct analysis *analysis)
{
    int *edge = analysis->edges;
    for (*edge = analysis->fourier.columns / 2; *edge > 2; edge++)
        edge[1] = MIN((int)(*edge / M_SQRT2), *edge - 2);
    analysis->band_count = (int)(edge - analysis->edges);
}

/* Works on the row's slope, faded at both ends, since the object's bulk and its cut edges would
 * leak into all frequencies. */
static void find_powers(const struct analysis *analysis, int columns, float *powers)
{
    const int length = analysis->fourier.columns;
    float *row = analysis->row;
    double fades = 0;
    for (int i = 0; i + 1 < columns; i++) {
        const double depth = fmin(16.0 * MIN(i + 1, columns - 1 - i) / columns, 1);
        const double fade = depth * depth * (3 - 2 * depth);
        row[i] = (float)(fade * (row[i + 1] - row[i]));
        fades += fade * fade;
    }
    for (int i = columns - 1; i < length; i++)
        row[i] = 0;
    fourier_forward(&analysis->fourier, row);
    for (int band = 0; band < analysis->band_count; band++) {
        double power = 0, gain = 0;
        for (int64_t i = analysis->edges[band + 1] + 1; i <= analysis->edges[band]; i++) {
            power += (double)row[2 * i] * row[2 * i] + (double)row[2 * i + 1] * row[2 * i + 1];
            gain += pow(2 * sin(M_PI * (double)i / length), 2);
        }
        powers[band] = (float)(power / gain / fades);
    }
}

/* A cylinder's row has a sum whose square is 0.925 diameters times the sum of its squares. */
static void measure_row(const float *values, int columns, float *bends, struct spectra *spectra)
{
    double sum = 0, squares = 0, largest = 0;
    for (int i = 0; i < columns; i++) {
        const double value = fmax(values[i], 0);
        sum += value, squares += value * value, largest = fmax(largest, value);
    }
    int count = 0;
    for (const float *at = values; at + 3 < values + columns; at++)
        if (at[1] > 0.2 * largest)
            bends[count++] = fabsf(at[3] - 3 * at[2] + 3 * at[1] - at[0]);
    const float bend = count > 0 ? DEVIATIONS_A_MEDIAN * order_median(bends, count) : 0;
    spectra->roughness = bend * bend / 20;
    spectra->mass = (float)sum;
    spectra->width = sum > 0 ? (float)fmin(sum * sum / squares / 0.925, columns) : 0;
}

/* How far a pixel stands above its two neighbours. That counts only beyond three times the largest
 * step near it, which is about seven deviations of the noise. */
static float spike_at(const float *row, int columns, int i)
{
    enum { REACH = 4 };
    float step = fabsf(row[i + 1] - row[i - 1]);
    for (int k = MAX(i - REACH, 0); k < MIN(i + REACH, columns - 1); k++)
        if (k != i - 1 && k != i)
            step = MAX(step, fabsf(row[k + 1] - row[k]));
    const float spike = row[i] - (row[i - 1] + row[i + 1]) / 2;
    return fabsf(spike) > 3 * step ? spike : 0;
}

/* Zingers and dead pixels have power at all frequencies, and would pass for fine detail. A zinger
 * reads too low. A dead pixel reads too high in most views of a run, whereas a thin wire moves on.
 */
static void level_spikes(const struct image *sample, int first_page, int row)
{
    for (int i = 1; i + 1 < sample->columns; i++) {
        float spikes[RUN];
        int high = 0;
        for (int k = 0; k < RUN; k++) {
            spikes[k] = spike_at(image_row(sample, first_page + k, row), sample->columns, i);
            high += spikes[k] > 0;
        }
        for (int k = 0; k < RUN; k++) {
            float *at = image_row(sample, first_page + k, row) + i;
            if (spikes[k] < 0 || high >= RUN - 1)
                *at = (at[-1] + at[1]) / 2;
        }
    }
}

/* Leaves the spectra as zeros if a row of the run is missing or absurd. */
static void analyse_run(const struct analysis *analysis, const struct image *sample, int first_page,
                        int row, struct spectra *spectra)
{
    const int columns = sample->columns;
    for (int page = first_page; page < first_page + RUN; page++)
        if (!gaps_fill(image_row(sample, page, row), columns) ||
            magnitude_of(image_row(sample, page, row), columns).largest > 1e12F)
            return;
    level_spikes(sample, first_page, row);
    const float *middle = image_row(sample, first_page + RUN / 2, row);
    measure_row(middle, columns, analysis->row, spectra);
    for (int i = 0; i < columns; i++) {
        analysis->row[i] = middle[i];
        spectra->variance += (float)(exp(fmin(analysis->exponent * middle[i], THICKEST)) / columns);
    }
    find_powers(analysis, columns, spectra->whole);
    view_runs_change(sample, first_page, row, analysis->row);
    find_powers(analysis, columns, spectra->changing);
    for (int band = 0; band < analysis->band_count; band++)
        spectra->change += spectra->changing[band];
}

/* The mean of the samples, but for those that hold little of the object and those that a wild
 * pixel has spoilt. Returns how many there are. */
static int average(const struct spectra *all, int count, struct spectra *mean)
{
    float masses[RUN_SAMPLES], changes[RUN_SAMPLES];
    int solid = 0, kept = 0;
    for (int i = 0; i < count; i++)
        if (all[i].mass > 0)
            masses[solid] = all[i].mass, changes[solid++] = all[i].change;
    if (solid == 0)
        return 0;
    const float least = 0.1F * order_rank(masses, solid, solid - 1 - solid / 10);
    const float most = 10 * order_rank(changes, solid, solid - 1 - solid / 10);
    for (const struct spectra *one = all; one < all + count; one++) {
        if (one->mass < least || !(one->change <= most))
            continue;
        const float share = 1 / (float)++kept;
        for (int band = 0; band < MOST_BANDS; band++) {
            mean->whole[band] += share * (one->whole[band] - mean->whole[band]);
            mean->changing[band] += share * (one->changing[band] - mean->changing[band]);
        }
        mean->roughness += share * (one->roughness - mean->roughness);
        mean->width += share * (one->width - mean->width);
        mean->variance += share * (one->variance - mean->variance);
    }
    return kept;
}

/* Every estimate of the noise is too high where the object gets into it, so the least counts. The
 * search goes up from the lowest band until the signal sinks into the noise of one view. From there
 * the ratio is taken to fall with the fourth power of the frequency, as it does for edges. */
static double find_crossing(const struct analysis *analysis, struct spectra mean, int samples,
                            int columns, double views, double binned_rows)
{
    const int *edges = analysis->edges;
    double noise = COLOUR * mean.roughness, crossing = 0;
    for (int band = 0; band < analysis->band_count; band++) {
        mean.changing[band] *= (float)(1 + pow(samples * (edges[band] - edges[band + 1]), -0.5));
        noise = fmin(noise, COLOUR * mean.changing[band]);
    }
    /* Noise in the air round the object counts for a quarter, since most of it is clamped. */
    const double area = M_PI / 4 * (0.75 * mean.width * mean.width + 0.25 * columns * columns);
    for (int band = analysis->band_count - 1; band >= 0; band--) {
        noise = fmin(noise, mean.changing[band]);
        if (!(noise > 0))
            return INFINITY;
        const double ratio = mean.whole[band] / noise - 1;
        if (ratio < 1 && crossing > 0)
            break;
        const double frequency =
            (edges[band] + edges[band + 1] + 1) / 2.0 / analysis->fourier.columns;
        /* The number of views that measure the same point of the slice's spectrum. */
        const double repeats = fmax(views * columns / (M_PI * frequency * area), 1);
        crossing = frequency * pow(fmax(ratio, 0.1) * repeats * binned_rows, 0.25);
    }
    return crossing;
}

static bool is_too_small(const struct page_reader *projections)
{
    return projections->pages < RUN || projections->columns < LEAST_COLUMNS;
}

static double lost_of(const struct image *sample)
{
    return 1 - (double)image_statistics(sample).finite / (double)image_count(sample);
}

sartre_status detail_lost(const struct page_reader *projections, const struct geometry *geometry,
                          double *lost, struct error *error)
{
    *lost = 0;
    if (is_too_small(projections))
        return SARTRE_OK;
    struct image sample = {0};
    const sartre_status status = view_runs_sample(projections, geometry, &sample, error);
    if (status == SARTRE_OK)
        *lost = lost_of(&sample);
    image_free(&sample);
    return status;
}

sartre_status detail_of(const struct page_reader *projections, const struct geometry *geometry,
                        double views, double binned_rows, struct detail *detail,
                        struct error *error)
{
    *detail = (struct detail){.frequency = INFINITY};
    if (is_too_small(projections))
        return SARTRE_OK;
    struct image sample = {0};
    struct analysis analysis = {0};
    struct spectra all[RUN_SAMPLES] = {0}, mean = {0};
    sartre_status status;
    ATTEMPT(view_runs_sample(projections, geometry, &sample, error));
    ATTEMPT(fourier_create(&analysis.fourier, fourier_length(sample.columns), 1, 1, error));
    ATTEMPT(fourier_allocate(&analysis.fourier, &analysis.row, error));
    cut_bands(&analysis);
    detail->lost = lost_of(&sample);
    const struct page_reader sampled = reader_of(&sample);
    struct counts_scale scale;
    ATTEMPT(counts_scale_of(&sampled, false, &scale, error));
    analysis.exponent = scale.seen_exponent;
    const int count = sample.pages / RUN * sample.rows;
    for (int i = 0; i < count; i++)
        analyse_run(&analysis, &sample, i / sample.rows * RUN, i % sample.rows, &all[i]);
    const int kept = average(all, count, &mean);
    if (kept > 0) {
        detail->frequency =
            find_crossing(&analysis, mean, kept, sample.columns, views, binned_rows);
        detail->noise = (struct noise_law){analysis.exponent, logf(mean.variance)};
    }
    detail->is_blurred = mean.whole[0] < BLURRED * mean.whole[2];
clean_up:
    fftwf_free(analysis.row);
    fourier_free(&analysis.fourier);
    image_free(&sample);
    return status;
}
