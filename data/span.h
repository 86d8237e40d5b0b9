/* Ranges of indices (rows, slices, views), and the integer arithmetic that goes with them. */
#ifndef DATA_SPAN_H
#define DATA_SPAN_H

#include <stdbool.h>
#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* `end` is excluded, and never below `first`. */
struct span {
    int first, end;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `index`
#define FOR_SPAN(index, span) for (int index = (span).first; (index) < (span).end; (index)++)

static inline int span_count(struct span span)
{
    return span.end - span.first;
}

static inline bool span_holds(struct span span, int index)
{
    return span.first <= index && index < span.end;
}

static inline struct span span_intersect(struct span a, struct span b)
{
    const int first = MAX(a.first, b.first), end = MIN(a.end, b.end);
    return (struct span){first, MAX(first, end)};
}

/* The same indices, counted from the other end of `count`. */
static inline struct span span_mirror(struct span span, int count)
{
    return (struct span){count - span.end, count - span.first};
}

/* The smallest span that holds both. */
static inline struct span span_hull(struct span a, struct span b)
{
    return (struct span){MIN(a.first, b.first), MAX(a.end, b.end)};
}

static inline int divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int round_up(int value, int multiple)
{
    return divide_up(value, multiple) * multiple;
}

#endif
