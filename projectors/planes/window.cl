/* The inner step of forward.cl and back.cl: a window of halves in local memory is scaled, shifted
 * and added to a tile of sums. The weights are those of floats.cl. A pair of coordinates is first
 * along the window's lines, and then across them.
 *
 * The step comes in two forms, step_tensors.cl and step_plain.cl, which deal out a tile's sums in
 * different ways. Each defines:
 *   SUMS                how many a work-item has in each of its SHARES
 *   forward_corner(s)   where the item's share s starts in a forward tile
 *   back_corner(s)      the same in a plane of a back tile, and then that plane
 *   first_sum()         where its first sum lies from that corner
 *   sum_offset(i)       where sum i lies from the first; each two are on neighbouring lines
 *   forward_sight, back_sight     what one item works out for the whole group, some steps ahead
 *   forward_shares, back_shares   what each item works out from that
 *   fetch_plane         starts to copy a forward window
 *   is_useful(eights)   whether the item must step, if only these eights of a tile get anything
 *   add_shares          the step itself */

/* A CPU only tests these kernels, and would take minutes to compile them unrolled. */
#if ON_CPU
#define UNROLL _Pragma("nounroll")
#else
#define UNROLL _Pragma("unroll")
#endif

/* NVIDIA's compiler ignores the host's limit on registers if it is told the size of the groups. */
#if LIMITS_REGISTERS
#define TILE_KERNEL(items) kernel
#else
#define TILE_KERNEL(items) kernel __attribute__((reqd_work_group_size(items, 1, 1)))
#endif

/* How a tile lies in a window: its corner is at `at`, each step from there moves by `scale`, and
 * all weights are multiplied by `gain`. */
struct placing {
    float2 at;
    float scale, gain;
};

/* The first input that a run of outputs reaches, if the first of them lies at `at`. The inputs are
 * counted so that they keep step with the outputs, of which the last is `last`. */
INLINE int first_input(float at, float scale, int last)
{
    const float lowest = fma(-0.5f, scale, at) + min(0.5f, fma(last, scale, 0.5f - last));
    return as_int(raised_floor(lowest)) - ROUNDER_BITS;
}

#define PLANE_LINES 72     /* that the 64 lines of a forward tile can reach */
#define MIDDLE_INPUT 17.8f /* just over 16 times LARGEST_SCALE: the inputs that 16 outputs span */

/* Where a window comes from, in eights of halves. What is not wanted becomes zeros. */
struct cutting {
    uint start; /* of the line after the last, since the first may lie before the buffer */
    int stride;
    uint eights;   /* a bit for each that is wanted */
    ushort2 lines; /* the first that is wanted, and the end */
} __attribute__((aligned(16)));

/* The bits from `first` to just below `end`, which are from 0 to 31 and in order. */
INLINE uint bits_between(uint first, uint end)
{
    return (1U << end) - (1U << first);
}

/* The eights and the lines from `first` to `end` exist, counted from the window's corner. */
INLINE struct cutting cutting_of(uint start, uint stride, int2 first, int2 end, int2 size)
{
    first = clamp(first, (int2)(0), size);
    end = clamp(end, first, size);
    return (struct cutting){start + size.y * stride, stride, bits_between(first.x, end.x),
                            (ushort2)(first.y, end.y)};
}

/* How many lines of this eight are wanted. */
INLINE uint wanted_lines(struct cutting cutting, uint eight)
{
    return cutting.eights >> eight & 1 ? cutting.lines.y - cutting.lines.x : 0;
}

/* A work-item's part in copying a window: an eight of one line in each turn. */
struct fetch {
    global const uint4 *from;
    int stride;
    uint eights, lines, at_once; /* a turn takes `at_once` of the window's lines */
    uint line, eight;
    uint beyond, count; /* how far that line is past the first that is wanted, and how many are */
};

/* Two neighbours among the group's `items` take the two halves of a sector of 32 bytes, since the
 * cache would otherwise deliver it twice. */
INLINE struct fetch fetch_of(global const uint4 *source, struct cutting cutting, uint eights,
                             uint lines, uint items)
{
    const uint item = get_local_id(0), line = item / (eights + 1);
    const uint eight = item % (eights + 1) - (eights > 8 ? cutting.start % 2 : 0);
    return (struct fetch){source + (cutting.start + line * cutting.stride + eight) -
                              (offset_t)lines * cutting.stride,
                          cutting.stride,
                          eights,
                          lines,
                          items / (eights + 1),
                          line,
                          eight,
                          line - cutting.lines.x,
                          wanted_lines(cutting, eight)};
}

/* The turns, each of which has `done` lines before it. */
// clang-format off
#define EACH_TURN(fetch)                                                                           \
    if ((fetch)->eight < (fetch)->eights && (fetch)->line < (fetch)->at_once)                      \
        UNROLL for (uint done = 0; done < (fetch)->lines; done += (fetch)->at_once)                \
            if (done + (fetch)->at_once <= (fetch)->lines || done + (fetch)->line < (fetch)->lines)
// clang-format on

INLINE local uint4 *target_of(const struct fetch *fetch, local uint4 *window, uint done)
{
    return window + (fetch->line * fetch->eights + fetch->eight) + done * fetch->eights;
}

INLINE void fetch_window(local uint4 *window, struct fetch fetch)
{
    EACH_TURN (&fetch)
        copy_start(target_of(&fetch, window, done), fetch.from + (offset_t)fetch.stride * done,
                   fetch.beyond + done < fetch.count);
}

/* Where copies are not asynchronous, these two let a window wait in registers during a step. */
INLINE void hold_window(uint4 *held, struct fetch fetch)
{
    EACH_TURN (&fetch)
        held[done / fetch.at_once] =
            fetch.beyond + done < fetch.count ? fetch.from[(offset_t)fetch.stride * done] : 0;
}

INLINE void store_window(local uint4 *window, const uint4 *held, struct fetch fetch)
{
    EACH_TURN (&fetch)
        *target_of(&fetch, window, done) = held[done / fetch.at_once];
}
