/* Splits the measured stripes into octaves of wavelength, and each octave into the parts that are
 * even and odd about the axis. Stripes are as strong in one part as in the other, but a round
 * object is only even. So the odd part shows the stripes' power, and each part is kept in the ratio
 * of that power to its own error (Wiener's filter). */
#include "data/prep/stripes/soft/rings.h"

#include "data/prep/order.h"
#include "data/prep/stripes/soft/seam.h"

#include <math.h>
#include <stdlib.h>

/* The stripes' power is trusted if it exceeds its error by these ratios: in the row's median, or at
 * one place. Trust grows from none at the ratio to full at twice the ratio. On scans that have no
 * stripes, the median is 1 to 3 in the soft octaves. */
enum { USUAL_RATIO = 2, LOCAL_RATIO = 5 };

/* A row is changed only if one of its soft octaves, from a step of 4, has ratios above these. They
 * were set so that about one noisy row in 100 passes by chance, on 22 simulated scans.
 * Chance gives larger ratios if the row holds few waves, and near the axis, where the arcs are too
 * short to disagree. The last two constants are the steps over which that doubles the ratios. */
enum { FIRST_SOFT_STEP = 4, SURE_USUAL_RATIO = 6, SURE_LOCAL_RATIO = 20 };
enum { FEW_STEPS = 32, NEAR_STEPS = 3 };

/* Stripes seldom have more than 3 times their expected power. The excess is the object's. */
enum { CHANCE_POWER = 3 };

/* An octave's longest wave is 3 steps, and a row must hold a few of them. */
enum { STEPS_A_WAVE = 3, LEAST_STEPS = 8 };

/* The variance of a line integral's rounding, with a wide margin. */
#define LEAST_ERROR 1e-10

enum parity { EVEN, ODD, PARITIES };

/* Arrays of a value for each place. */
struct part {
    double *values;
    double *powers; /* the mean square of the values nearby */
    double *errors; /* the variance of the values nearby */
};

struct octave {
    int places;
    int step; /* the octave holds waves of about 1.5 to 3 steps */
    struct part parts[PARITIES];
    double *confirmed, *chance; /* [place]: see check_against_seam */
    double *sums;               /* [place + 1] */
    struct opinions *waves;     /* [place] */
    float *room;                /* [place] */
};

static double square(double value)
{
    return value * value;
}

/* Goes from 0 at `low` to 1 at `high`, so that like rows are treated alike. */
static double rise(double value, double low, double high)
{
    return fmin(fmax((value - low) / (high - low), 0), 1);
}

/* Sets `waves` to the octave's waves, and takes them out of `rest`. The filter is a fourth
 * difference, which a smooth object hardly has. Beyond the ends the values are reflected through
 * the last one, which keeps a slope straight. */
static void split(const struct octave *octave, struct opinions *rest)
{
    static const float taps[] = {1 / 16.0F, -4 / 16.0F, 6 / 16.0F, -4 / 16.0F, 1 / 16.0F};
    for (int place = 0; place < octave->places; place++) {
        struct opinions sum = {{0}};
        for (int tap = 0; tap < COUNT(taps); tap++) {
            const int wanted = place + (tap - 2) * octave->step;
            const int end = MIN(MAX(wanted, 0), octave->places - 1);
            for (int arc = 0; arc < ARCS; arc++)
                sum.of[arc] += taps[tap] * (2 * rest[end].of[arc] - rest[2 * end - wanted].of[arc]);
        }
        octave->waves[place] = sum;
    }
    for (int place = 0; place < octave->places; place++)
        for (int arc = 0; arc < ARCS; arc++)
            rest[place].of[arc] -= octave->waves[place].of[arc];
}

/* Two running means, each over two of the octave's longest waves. */
static void smooth(const struct octave *octave, double *values)
{
    const int reach = MAX(STEPS_A_WAVE * octave->step, 4);
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < octave->places; i++)
            octave->sums[i + 1] = octave->sums[i] + values[i];
        for (int i = 0; i < octave->places; i++) {
            const int first = MAX(i - reach, 0), end = MIN(i + reach + 1, octave->places);
            values[i] = (octave->sums[end] - octave->sums[first]) / (end - first);
        }
    }
}

static double wave_at(const struct octave *octave, int place, int arc, enum parity parity)
{
    const double own = octave->waves[place].of[arc];
    const double mirror = octave->waves[octave->places - 1 - place].of[arc];
    return (parity == ODD ? own - mirror : own + mirror) / 2;
}

static void measure_part(const struct octave *octave, enum parity parity)
{
    const struct part *part = &octave->parts[parity];
    for (int place = 0; place < octave->places; place++) {
        double mean = 0, mean_square = 0;
        for (int arc = 0; arc < ARCS; arc++) {
            mean += wave_at(octave, place, arc, parity) / ARCS;
            mean_square += square(wave_at(octave, place, arc, parity)) / ARCS;
        }
        part->values[place] = mean;
        part->powers[place] = square(mean);
        part->errors[place] = (mean_square - square(mean)) / (ARCS - 1);
    }
    smooth(octave, part->powers);
    smooth(octave, part->errors);
    for (int place = 0; place < octave->places; place++)
        part->errors[place] = fmax(part->errors[place], LEAST_ERROR);
}

/* A round object that stands a little off the axis also leaves rings with an odd part. What the
 * seam does not confirm of that part counts as error, unless the joints show that chance could hide
 * it. `waves` holds the seam and the joints. */
static void check_against_seam(const struct octave *octave)
{
    const struct part *odd = &octave->parts[ODD];
    for (int i = 0; i < octave->places; i++) {
        octave->confirmed[i] = odd->values[i] * wave_at(octave, i, SEAM, ODD);
        octave->chance[i] = 0;
        for (int joint = 0; joint < JOINTS; joint++)
            octave->chance[i] += square(wave_at(octave, i, FIRST_JOINT + joint, ODD)) / JOINTS;
    }
    smooth(octave, octave->confirmed);
    smooth(octave, octave->chance);
    for (int i = 0; i < octave->places; i++) {
        const double power = fmax(odd->powers[i], LEAST_ERROR);
        const double unconfirmed = square(fmax(power - octave->confirmed[i], 0)) / power;
        odd->errors[i] = fmax(odd->errors[i], fmin(unconfirmed - octave->chance[i], power));
    }
}

static double ratio_at(const struct octave *octave, int place)
{
    return octave->parts[ODD].powers[place] / octave->parts[ODD].errors[place];
}

static double usual_ratio(const struct octave *octave)
{
    for (int i = 0; i < octave->places; i++)
        octave->room[i] = (float)ratio_at(octave, i);
    return order_median(octave->room, octave->places);
}

static void add_trusted(const struct octave *octave, float *stripes)
{
    const struct part *odd = &octave->parts[ODD];
    const double trust = rise(usual_ratio(octave), USUAL_RATIO, 2 * USUAL_RATIO);
    for (int i = 0; i < octave->places; i++)
        octave->room[i] = (float)odd->powers[i];
    const double usual = trust * order_median(octave->room, octave->places);
    for (int i = 0; i < octave->places; i++) {
        const double own = odd->powers[i] * rise(ratio_at(octave, i), LOCAL_RATIO, 2 * LOCAL_RATIO);
        const double power = fmax(usual, own);
        for (int parity = EVEN; power > 0 && parity < PARITIES; parity++) {
            const struct part *part = &octave->parts[parity];
            const double error = fmax(part->errors[i], part->powers[i] - CHANCE_POWER * power);
            stripes[i] += (float)(part->values[i] * power / (power + error));
        }
    }
}

/* How far the octave's ratios exceed those of clean scans, as a factor. */
static double evidence_in(const struct octave *octave)
{
    const double step = octave->step;
    double evidence =
        usual_ratio(octave) / (SURE_USUAL_RATIO * (1 + FEW_STEPS * step / octave->places));
    for (int i = 0; i < octave->places; i++) {
        const double radius = fabs(i - (octave->places - 1) / 2.0);
        const double sure = SURE_LOCAL_RATIO * (1 + NEAR_STEPS * step / (radius + step));
        evidence = fmax(evidence, ratio_at(octave, i) / sure);
    }
    return evidence;
}

static void sift(struct octave octave, struct opinions *measured, struct opinions *seam,
                 int longest, float *stripes)
{
    double evidence = 0;
    for (; STEPS_A_WAVE * octave.step <= longest && LEAST_STEPS * octave.step <= octave.places;
         octave.step *= 2) {
        split(&octave, measured);
        measure_part(&octave, EVEN);
        measure_part(&octave, ODD);
        split(&octave, seam);
        check_against_seam(&octave);
        add_trusted(&octave, stripes);
        if (octave.step >= FIRST_SOFT_STEP)
            evidence = fmax(evidence, evidence_in(&octave));
    }
    for (int place = 0; place < octave.places; place++)
        stripes[place] *= (float)rise(evidence, 1, 1.5);
}

sartre_status octaves_sift(struct opinions *measured, struct opinions *seam, int places,
                           int longest, float *stripes, struct error *error)
{
    struct octave octave = {.places = places, .step = 1};
    double **arrays[] = {&octave.parts[EVEN].values,
                         &octave.parts[EVEN].powers,
                         &octave.parts[EVEN].errors,
                         &octave.parts[ODD].values,
                         &octave.parts[ODD].powers,
                         &octave.parts[ODD].errors,
                         &octave.confirmed,
                         &octave.chance,
                         &octave.sums};
    sartre_status status = SARTRE_OK;
    for (int i = 0; i < COUNT(arrays); i++)
        ATTEMPT(ALLOCATE(*arrays[i], places + 1, error));
    ATTEMPT(ALLOCATE(octave.waves, places, error));
    ATTEMPT(ALLOCATE(octave.room, places, error));
    sift(octave, measured, seam, longest, stripes);
clean_up:
    free(octave.room);
    free(octave.waves);
    for (int i = 0; i < COUNT(arrays); i++)
        free(*arrays[i]);
    return status;
}
