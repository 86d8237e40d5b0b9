/* A simple model of an X-ray tube's beam, and of how soft matter and metal weaken it. */
#ifndef DATA_PHANTOM_SPECTRUM_H
#define DATA_PHANTOM_SPECTRUM_H

enum { MAX_ENERGIES = 24 };

struct spectrum {
    int count;
    struct energy {
        double share;       /* of the open beam's signal */
        double soft, metal; /* the attenuation, over its mean in the open beam */
    } energies[MAX_ENERGIES];
};

/* `prefilter` is in mm of aluminium. A `kvp` of 0 gives a beam of one energy. */
struct spectrum spectrum_of_tube(double kvp, double prefilter);

/* -ln of the transmitted part of the signal, behind these line integrals of the open beam. */
double spectrum_attenuation(const struct spectrum *spectrum, double soft, double metal);

#endif
