#include "data/prep/order.h"

#include <math.h>
#include <string.h>

/* The range of 12 values holds both quartiles 15 times in 16. Of 512 values, a bin then has 10. */
enum { RANGE_SAMPLES = 12, BINS = 64, CHUNK = 16 };

/* Moves the values below the pivot (or up to it) to the front, and counts them. No branch depends
 * on a value: on noise, half of them would be mispredicted. */
static inline int bring_forward(float *values, int count, float pivot, bool equal_too)
{
    int front = 0;
    for (int i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += equal_too ? value <= pivot : value < pivot;
    }
    return front;
}

/* Partitions the span round a pivot. Returns the part, perhaps empty, that is now in place. */
static struct span split(float *values, struct span span)
{
    const int count = span_count(span);
    float *part = values + span.first;
    const float pivot =
        median_of_three(part[count / 4], part[count / 2], part[count - 1 - count / 4]);
    const int lower = bring_forward(part, count, pivot, false);
    const int placed = lower > 0 ? 0 : bring_forward(part, count, pivot, true);
    return (struct span){span.first + lower, span.first + lower + placed};
}

/* Puts the value of this rank in its place, with none higher before it and none lower after. */
static float place(float *values, struct span span, int rank)
{
    while (span_count(span) > 1) {
        const struct span placed = split(values, span);
        if (span_holds(placed, rank))
            break;
        if (rank < placed.first)
            span.end = placed.first;
        else
            span.first = placed.end;
    }
    return values[rank];
}

float order_rank(float *values, int count, int rank)
{
    return place(values, (struct span){0, count}, rank);
}

/* The mean of the values of these ranks, and the least and the greatest of them. */
static struct middle_half place_ranks(float *values, int count, struct span ranks)
{
    const float low = place(values, (struct span){0, count}, ranks.first);
    const float high = span_count(ranks) == 1
                           ? low
                           : place(values, (struct span){ranks.first, count}, ranks.end - 1);
    double sum = 0;
    FOR_SPAN (i, ranks)
        sum += values[i];
    return (struct middle_half){(float)(sum / span_count(ranks)), low, high};
}

/* From 2^23 on, a float's bits count the whole numbers. Limiting the bits takes no branch, whereas
 * compilers keep one for comparing floats, in case that should trap. */
static unsigned char nearest_bin(float place)
{
    enum { BITS_OF_2_23 = 0x4B000000 };
    const union {
        float value;
        int32_t bits;
    } whole = {place + 0x1p23F};
    const int32_t above = MAX(whole.bits, BITS_OF_2_23);
    return (unsigned char)MIN(above - BITS_OF_2_23, BINS - 1);
}

/* Sets each value's bin. The bins span the range of a few of the values, and the two at the ends
 * take the rest. Returns false if that range is empty or endless. */
static bool choose_bins(const float *values, int count, unsigned char *restrict bins)
{
    float low = values[0], high = values[0];
    for (int i = 1; i < RANGE_SAMPLES; i++) {
        low = MIN(low, values[i * count / RANGE_SAMPLES]);
        high = MAX(high, values[i * count / RANGE_SAMPLES]);
    }
    const float scale = (BINS - 1) / (high - low);
    if (!isnormal(scale))
        return false;
    /* Loops of a fixed length vectorise. The last overlaps the one before it. */
    for (int first = 0; first < count; first += CHUNK) {
        const int start = MIN(first, count - CHUNK);
        for (int i = 0; i < CHUNK; i++)
            bins[start + i] = nearest_bin((values[start + i] - low) * scale);
    }
    return true;
}

/* Copies the values that are in a bin, and counts them. */
static int gather(const float *values, const unsigned char *bins, int count, int bin, float *found)
{
    int kept = 0;
    for (const unsigned char *at = bins; (at = memchr(at, bin, (size_t)(bins + count - at))); at++)
        found[kept++] = values[at - bins];
    return kept;
}

/* The same as place_ranks, in two passes over the values. A histogram shows which bins hold the two
 * ends of the ranks, and only the values in those bins have to be put in order. */
static struct middle_half count_ranks(float *values, int count, struct span ranks)
{
    unsigned char bins[MAX_MEDIAN_WINDOW];
    if (count < BINS || count > MAX_MEDIAN_WINDOW || !choose_bins(values, count, bins))
        return place_ranks(values, count, ranks);
    int counts[BINS] = {0};
    double sums[BINS] = {0};
    for (int i = 0; i < count; i++) {
        counts[bins[i]]++;
        sums[bins[i]] += values[i];
    }
    int first = 0, below = 0;
    while (below + counts[first] <= ranks.first)
        below += counts[first++];
    int last = first, between = 0;
    double sum = 0;
    if (below + counts[first] < ranks.end)
        for (last++; below + counts[first] + between + counts[last] < ranks.end; last++)
            between += counts[last], sum += sums[last];
    float ends[MAX_MEDIAN_WINDOW];
    int kept = gather(values, bins, count, first, ends);
    if (last > first)
        kept += gather(values, bins, count, last, ends + kept);
    const struct span left = {ranks.first - below, ranks.end - below - between};
    struct middle_half result = place_ranks(ends, kept, left);
    result.mean = (float)((sum + (double)result.mean * span_count(left)) / span_count(ranks));
    return result;
}

float order_median(float *values, int count)
{
    return count_ranks(values, count, (struct span){count / 2, count / 2 + 1}).low;
}

struct middle_half order_middle_half(float *values, int count)
{
    return count_ranks(values, count, (struct span){count / 4, count - count / 4});
}

float order_median_in(const float *values, int count, struct span window)
{
    float copy[MAX_MEDIAN_WINDOW];
    window = span_intersect(window, (struct span){0, count});
    int copied = 0;
    FOR_SPAN (i, window)
        if (!isnan(values[i]))
            copy[copied++] = values[i];
    return copied > 0 ? order_median(copy, copied) : NAN;
}
