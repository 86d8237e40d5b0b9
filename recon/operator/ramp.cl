/* Weights and filters the rows of one band. A work-group takes LANES rows at a time: on a GPU many
 * work-items share one row, and on a CPU one work-item has a row in each lane of its vectors. The
 * transform's passes through local memory, or through the cache, bound the speed.
 *
 * A row x, padded with zeros to 2 M values, is folded into the M complex numbers
 *
 *     z[n] = (x[n] - i x[n + M]) exp(-2 pi i n / 4M).
 *
 * Their Fourier transform is the row's spectrum at the frequencies (k + 1/4) / M, which determine a
 * real row. So each row has a transform of its own, and no row's rounding errors reach another, as
 * they would if two rows shared one. The spectrum is left in bit-reversed order. */

#if LANES == 1
typedef float lanes_t;
#define load_lanes(values) ((values)[0])
#define store_lanes(value, values) ((values)[0] = (value))
#else
typedef float8 lanes_t;
#define load_lanes(values) vload8(0, values)
#define store_lanes(value, values) vstore8(value, 0, values)
#endif

#if LOCAL_POINTS
#define WORK local
#define FENCE CLK_LOCAL_MEM_FENCE
#else
#define WORK global
#define FENCE CLK_GLOBAL_MEM_FENCE
#endif

/* The group's work-items share the indices below `count`. */
#define FOR_SHARE(index, count) for (int index = get_local_id(0); index < (count); index += GROUP)

typedef struct {
    lanes_t re, im;
} point;

/* These are macros because PoCL passes structures to functions through memory. */
#define PLUS(a, b) ((point){(a).re + (b).re, (a).im + (b).im})
#define MINUS(a, b) ((point){(a).re - (b).re, (a).im - (b).im})
#define TIMES(a, w) ((point){(a).re * (w).x - (a).im * (w).y, (a).re * (w).y + (a).im * (w).x})
#define TIMES_I(a) ((point){-(a).im, (a).re})

static inline float2 product(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

static inline float2 conjugate(float2 a)
{
    return (float2)(a.x, -a.y);
}

/* Two steps of decimation in frequency, on points that lie `gap` apart. roots[gap + j] is
 * exp(-2 pi i j / 4 gap). */
static inline void split(WORK point *line, int points, int gap, global const float2 *roots)
{
    FOR_SHARE (i, points / 4) {
        const int j = i & (gap - 1);
        WORK point *z = line + 4 * (i - j) + j;
        const float2 w = roots[gap + j], w2 = product(w, w), w3 = product(w, w2);
        const point a = PLUS(z[0], z[2 * gap]), b = PLUS(z[gap], z[3 * gap]);
        const point c = MINUS(z[0], z[2 * gap]), d = TIMES_I(MINUS(z[gap], z[3 * gap]));
        z[0] = PLUS(a, b);
        z[gap] = TIMES(MINUS(a, b), w2);
        z[2 * gap] = TIMES(MINUS(c, d), w);
        z[3 * gap] = TIMES(PLUS(c, d), w3);
    }
}

/* Undoes split, but for a factor of 4. */
static inline void join(WORK point *line, int points, int gap, global const float2 *roots)
{
    FOR_SHARE (i, points / 4) {
        const int j = i & (gap - 1);
        WORK point *z = line + 4 * (i - j) + j;
        const float2 w = conjugate(roots[gap + j]), w2 = product(w, w), w3 = product(w, w2);
        const point p = TIMES(z[gap], w2), q = TIMES(z[2 * gap], w), r = TIMES(z[3 * gap], w3);
        const point a = PLUS(z[0], p), b = MINUS(z[0], p), c = PLUS(q, r), d = TIMES_I(MINUS(q, r));
        z[0] = PLUS(a, c);
        z[gap] = PLUS(b, d);
        z[2 * gap] = MINUS(a, c);
        z[3 * gap] = MINUS(b, d);
    }
}

/* Multiplies by the response. With `halves`, the transform still lacks its last step, on pairs of
 * neighbours, so that is done before and undone after. */
static inline void respond(WORK point *line, int points, bool halves, global const float2 *response)
{
    FOR_SHARE (i, points / 2) {
        WORK point *z = line + 2 * i;
        const float2 gains = response[i];
        const float own = halves ? gains.x + gains.y : gains.x, next = halves ? own : gains.y;
        const float other = halves ? gains.x - gains.y : 0;
        const point a = z[0], b = z[1];
        z[0] = (point){own * a.re + other * b.re, own * a.im + other * b.im};
        z[1] = (point){next * b.re + other * a.re, next * b.im + other * a.im};
    }
}

/* The weighted values in a column of the real detector, or beyond it, for the packet's `rows`. */
static inline lanes_t weighted(struct ramp_task task, global const float *packet, const int *rows,
                               lanes_t heights, int column)
{
    const int place = column + task.fade, count = task.columns + 2 * task.fade;
    if (place < 0 || place >= count)
        return 0;
    global const struct ramp_head *head = (global const struct ramp_head *)packet;
    global const float *weights = (global const float *)(head + 1);
    global const float *measured = weights + count + min(max(column, 0), task.columns - 1);
    float values[LANES];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        values[lane] = measured[rows[lane] * task.columns];
    const float beyond = max(-column, column - (task.columns - 1));
    global const float *tails = weights + count + task.rows * task.columns + (column > 0 ? 2 : 0);
    if (beyond > 0) {
        const float faded = cospi(head->fading * beyond);
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            global const float *tail = tails + 4 * rows[lane];
            values[lane] *= faded * sqrt(fmax(1 - tail[0] * beyond, 0.0f) * (1 + tail[1] * beyond));
        }
    }
    lanes_t weight = weights[place];
    if (head->slant != 0) {
        float shifted[LANES];
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            const float shift = head->slant * (rows[lane] - head->middle_row), whole = floor(shift);
            const int left = place + (int)whole;
            shifted[lane] = mix(weights[min(max(left, 0), count - 1)],
                                weights[min(max(left + 1, 0), count - 1)], shift - whole);
        }
        weight = load_lanes(shifted);
    }
    const lanes_t x = head->ray[0] + place * head->per_column[0] + heights * head->per_row[0];
    const lanes_t y = head->ray[1] + place * head->per_column[1] + heights * head->per_row[1];
    const lanes_t z = head->ray[2] + place * head->per_column[2] + heights * head->per_row[2];
    const lanes_t cosine =
        fabs(x * head->outwards[0] + y * head->outwards[1]) / sqrt(x * x + y * y + z * z);
    return load_lanes(values) * (weight * cosine);
}

/* `x` is a column of the band or one beside it, and `row` counts from the band's first. */
static inline void put(struct box band, global float *rays, int x, int row, lanes_t value)
{
    if (x < 0 || x >= band.nx)
        return;
    rays += box_index(&band, x, 0, band.first_z + row);
    if (row + LANES <= band.depth) {
        store_lanes(value, rays);
        return;
    }
    float values[LANES];
    store_lanes(value, values);
    for (int lane = 0; row + lane < band.depth; lane++)
        rays[lane] = values[lane];
}

/* The launch's groups take the band's rows from `first` on. `tables` holds the 2 M roots, and then
 * the M gains of the response, divided by M and in the spectrum's order. */
kernel void ramp(struct ramp_task task, struct box band, int first, global const float2 *tables,
                 global float *packet, global float *rays)
{
    const int points = task.points, row = first + get_group_id(0) * LANES;
#if LOCAL_POINTS
    local point line[LOCAL_POINTS];
#else
    global point *line = (global point *)(packet + task.workspace) + get_group_id(0) * points;
#endif
    int rows[LANES];
    float heights[LANES];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        heights[lane] = rows[lane] = min(max(task.first_row + row + lane, 0), task.rows - 1);

    const int start = min(task.first_column, -task.fade); /* the column of x[0] */
    FOR_SHARE (n, points) {
        const point folded = {
            weighted(task, packet, rows, load_lanes(heights), start + n),
            -weighted(task, packet, rows, load_lanes(heights), start + n + points)};
        line[n] = TIMES(folded, tables[points + n]);
    }
    barrier(FENCE);
    int size = points; /* of the parts that are still to be transformed */
    for (; size >= 4; size /= 4) {
        split(line, points, size / 4, tables);
        barrier(FENCE);
    }
    respond(line, points, size == 2, tables + 2 * points);
    barrier(FENCE);
    for (; size < points; size *= 4) {
        join(line, points, size, tables);
        barrier(FENCE);
    }
    FOR_SHARE (n, points) {
        const point folded = TIMES(line[n], conjugate(tables[points + n]));
        put(band, rays, start + n - task.first_column, row, folded.re);
        put(band, rays, start + n + points - task.first_column, row, -folded.im);
    }
}
