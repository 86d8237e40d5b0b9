/* The regions of the scratch buffer, as filter.cl and resample.cl read and write them. A work-item
 * takes LANES neighbours along a contiguous axis, on a run of lines. */

/* The contiguous axis on the way to a backprojection. On the way from a projection it is 1. */
#define BACK_AXIS (!HALVES)

#if PTX
#define QUOTIENT(a, b) ((a)*reciprocal(b))
#else
#define QUOTIENT(a, b) ((a) / (b))
#endif

#if LANES == 8

typedef float8 floats;
typedef int8 ints;
#define LANE ((int8)(0, 1, 2, 3, 4, 5, 6, 7))
#define FIRST_LANE(values) (values).s0
#define LAST_LANE(values) (values).s7
#define to_floats convert_float8
#define put_floats(values, at) (EIGHT_AT(at) = (values))
#define put_halves(values, at) vstore_half8(values, 0, at)

/* If `in_line`, the lanes' places follow each other. */
INLINE floats fetch(global const float *values, ints at, ints wanted, bool in_line)
{
    if (in_line && wanted.s0 && wanted.s7)
        return as_float8(as_int8(EIGHT_AT(values + at.s0)) & wanted);
    at &= wanted;
    const floats got = (floats)(values[at.s0], values[at.s1], values[at.s2], values[at.s3],
                                values[at.s4], values[at.s5], values[at.s6], values[at.s7]);
    return as_float8(as_int8(got) & wanted);
}

/* Whether each lane's place is in line with the first lane's, or with the last lane's. */
INLINE bool are_in_two_lines(ints at)
{
    const ints fits = at - LANE == at.s0 || at - LANE == at.s7 - 7;
    const int4 four = fits.lo & fits.hi;
    return four.x & four.y & four.z & four.w;
}

/* Two loads are several times as fast as a gather. */
INLINE floats fetch_near(global const float *values, ints at, ints wanted, bool in_two_lines)
{
    if (!in_two_lines)
        return fetch(values, at, wanted, false);
    return at - LANE == at.s0 ? EIGHT_AT(values + at.s0) : EIGHT_AT(values + at.s7 - 7);
}

/* PoCL's floor takes four times as many instructions. */
INLINE ints whole_below(floats values)
{
    const ints whole = convert_int8(values);
    return whole + (values < to_floats(whole));
}

INLINE int most_of(ints values)
{
    const int4 four = max(values.lo, values.hi);
    return max(max(four.x, four.y), max(four.z, four.w));
}

#define UNROLL_SCALARS _Pragma("nounroll") /* a CPU would take seconds to compile them */
#define saturated(values) min(max(values, 0.0f), 1.0f)

#else

typedef float floats;
typedef int ints;
#define LANE 0
#define FIRST_LANE(value) (value)
#define LAST_LANE(value) (value)
#define whole_below(value) (as_int(raised_floor(value)) - ROUNDER_BITS)
#define to_floats convert_float
#define are_in_two_lines(at) false
#define fetch_near fetch
#define put_floats(values, at) (*(at) = (values))
#define put_halves(values, at) vstore_half(values, 0, at)

INLINE floats fetch(global const float *values, ints at, ints wanted, bool in_line)
{
    return wanted ? values[at] : 0;
}

INLINE int most_of(ints values)
{
    return values;
}

#define UNROLL_SCALARS _Pragma("unroll")
#define saturated saturate

#endif

/* A region's values, with an axis that is contiguous. */
struct raster {
    global float *values;
    int2 first, end, strides;
};

INLINE struct raster raster_of(global const struct region *region, global float *base, int axis)
{
    const int2 first = vload2(0, region->first), end = vload2(0, region->end);
    return (struct raster){base + region->start, first, end,
                           axis ? (int2)(end.y - first.y, 1) : (int2)(1, end.x - first.x)};
}

INLINE struct raster band_of(view_ref view, pose_ref pose, int columns, global float *rays)
{
    const int2 first = (int2)(0, pose->first_row), end = (int2)(columns, pose->end_row);
    const int2 strides = (int2)(view->end_row - view->first_row, 1);
    rays += view->ray_offset + (pose->first_row - view->first_row);
    return pose->sideways ? (struct raster){rays, first.yx, end.yx, strides.yx}
                          : (struct raster){rays, first, end, strides};
}

INLINE int index_in(const struct raster *raster, int2 place)
{
    place = (place - raster->first) * raster->strides;
    return place.x + place.y;
}

/* Lines of a raster along one axis, one for each lane. */
struct lines {
    global const float *values;
    ints starts, firsts, ends; /* a line that misses the raster is empty */
    int stride;
};

INLINE struct lines lines_of(const struct raster *raster, int axis, ints line)
{
    const int2 first = axis ? raster->first.yx : raster->first;
    const int2 end = axis ? raster->end.yx : raster->end;
    const int2 strides = axis ? raster->strides.yx : raster->strides;
    return (struct lines){
        raster->values, (line - first.y) * strides.y - first.x * strides.x, (ints)(first.x),
        line >= first.y && line < end.y ? (ints)(end.x) : (ints)(first.x), strides.x};
}

/* A group takes a patch of WIDE work-items along the contiguous axis. This is the item's first
 * place, and the others of its `run` follow along the other axis. Regions end where a run does. */
INLINE int2 place_in(const struct raster *raster, int axis, int run)
{
    const uint id = get_local_id(0);
    const int2 offset = (int2)(((uint)get_group_id(0) * WIDE + id % WIDE) * LANES,
                               ((uint)get_group_id(1) * (GROUP / WIDE) + id / WIDE) * run);
    return raster->first + (axis ? offset.yx : offset);
}

INLINE bool is_in(const struct raster *raster, int2 place)
{
    return place.x < raster->end.x && place.y < raster->end.y;
}

/* One coordinate of the lanes' places, when they run along `axis`. */
INLINE ints lanes_at(int2 place, int coordinate, int axis)
{
    return (coordinate ? place.y : place.x) + (coordinate == axis ? LANE : (ints)(0));
}
