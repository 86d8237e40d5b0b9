/* Seeded random numbers that are the same on every machine: the SplitMix64 generator. */
#ifndef DATA_PHANTOM_DICE_H
#define DATA_PHANTOM_DICE_H

#include <stdint.h>

struct dice {
    uint64_t state;
};

static inline uint64_t dice_bits(struct dice *dice)
{
    uint64_t bits = dice->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* A seed has many unrelated streams, so that threads need not share one. */
static inline struct dice dice_seeded(int seed, int stream)
{
    struct dice scrambler = {(uint64_t)(uint32_t)seed << 32 | (uint32_t)stream};
    return (struct dice){dice_bits(&scrambler)};
}

/* Uniform between 0 and 1, and never either. */
static inline double dice_fraction(struct dice *dice)
{
    return ((double)(dice_bits(dice) >> 12) + 0.5) * 0x1p-52;
}

#endif
