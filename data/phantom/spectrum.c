#include "data/phantom/spectrum.h"

#include <math.h>

/* Hardly any photon below this many keV leaves a tube. */
#define LOWEST_ENERGY 10.0

/* Scattering and photoelectric absorption, in cm^2/g. */
struct material {
    double scattering, absorption;
};

static const struct material water = {0.224, 0.175}, aluminium = {0.195, 0.955}, iron = {0.2, 7.9};

/* The first term follows the Klein-Nishina cross-section. From 20 to 150 keV, the sum is within 5%
 * of the tabulated values of the three materials. */
static double mass_attenuation(struct material material, double kev)
{
    return material.scattering / sqrt(1 + 4.2 * kev / 511) + material.absorption * pow(30 / kev, 3);
}

struct spectrum spectrum_of_tube(double kvp, double prefilter)
{
    if (kvp == 0)
        return (struct spectrum){1, {{1, 1, 1}}};
    const double grams = 0.27 * prefilter; /* for each cm^2 */
    struct spectrum spectrum = {.count = MAX_ENERGIES};
    struct energy total = {0};
    for (int i = 0; i < MAX_ENERGIES; i++) {
        /* The bins widen in proportion to their energy. By Kramers' law the intensity, which is
         * what a detector measures, falls in a straight line to 0 at the tube's voltage. */
        const double kev = LOWEST_ENERGY * pow(kvp / LOWEST_ENERGY, (i + 0.5) / MAX_ENERGIES);
        const struct energy bin = {kev * (kvp - kev) *
                                       exp(-grams * mass_attenuation(aluminium, kev)),
                                   mass_attenuation(water, kev), mass_attenuation(iron, kev)};
        spectrum.energies[i] = bin;
        total.share += bin.share;
        total.soft += bin.share * bin.soft;
        total.metal += bin.share * bin.metal;
    }
    for (struct energy *bin = spectrum.energies; bin < spectrum.energies + MAX_ENERGIES; bin++)
        *bin = (struct energy){bin->share / total.share, bin->soft * total.share / total.soft,
                               bin->metal * total.share / total.metal};
    return spectrum;
}

double spectrum_attenuation(const struct spectrum *spectrum, double soft, double metal)
{
    if (spectrum->count == 1 || (soft == 0 && metal == 0))
        return soft + metal;
    /* The least attenuation is taken out of the sum, so that it neither vanishes nor overflows. */
    double depths[MAX_ENERGIES], least = INFINITY, signal = 0;
    for (int i = 0; i < spectrum->count; i++) {
        depths[i] = soft * spectrum->energies[i].soft + metal * spectrum->energies[i].metal;
        least = depths[i] < least ? depths[i] : least;
    }
    for (int i = 0; i < spectrum->count; i++)
        signal += spectrum->energies[i].share * exp(least - depths[i]);
    return least - log(signal);
}
