#include "recon/job/run/chunking.h"

#include "recon/job/run/host_memory.h"

/* Kernels take slices this many at a time, and a thinner chunk would leave them idle. */
enum { RUN = 32 };

/* The GPU's kernels round their weights by a slice's place in a tile of this many. */
enum { TILE = 64 };

/* Below this part of their overlap, thinner chunks would save little memory and cost much time. */
enum { THINNEST_PART = 8 };

/* What chunks need changes smoothly along the axis, so that this many show its range. */
enum { SAMPLES = 16 };

/* A cone overlaps too much to be cut into more chunks than this, unless it is very narrow. */
enum { MOST_CONE_CHUNKS = 48 };

/* Overlapping chunks change the volume a little, so they must be this many times as fast. */
static const double WORTHWHILE = 2;

static int64_t total_bytes(const struct usage *usage)
{
    int64_t bytes = 0;
    for (int i = 0; i < MAX_WORKERS; i++)
        bytes += usage->devices[i].planned_bytes + usage->devices[i].host_bytes;
    return bytes;
}

/* In a stack, the chunk in the middle stands for all. */
static int count_to_plan(const struct chunking *chunking, int height)
{
    return chunking->is_stack ? 1 : divide_up(chunking->run->problem->grid.nz, height);
}

/* Adds a chunk to the usage and to the refusal, which start anew with the first. */
static sartre_status plan_chunk(struct chunking *chunking, int height, int index, bool resident,
                                struct error *error)
{
    struct chunk *chunk = &chunking->chunk;
    const int slices = chunking->run->problem->grid.nz;
    const int first = chunking->is_stack ? (slices - height) / 2 : index * height;
    TRY(chunk_plan(chunk, chunking->run, chunking->is_stack, first, height, resident, error));
    const struct usage earlier = index > 0 ? chunking->usage : (struct usage){0};
    const bool is_largest = total_bytes(&chunk->usage) >= total_bytes(&earlier);
    if (index == 0 || (chunk->refusal.message[0] && (is_largest || !chunking->refusal.message[0])))
        chunking->refusal = chunk->refusal;
    const int copies = chunk->usage.chunk_count / count_to_plan(chunking, height);
    chunking->usage = is_largest ? chunk->usage : earlier;
    chunking->usage.host_bytes = MAX(earlier.host_bytes, chunk->usage.host_bytes);
    const int lacking = chunking->is_stack ? copies * height - slices : 0; /* in the last chunk */
    chunking->usage.solved_slices =
        earlier.solved_slices + copies * chunk->usage.solved_slices - lacking;
    chunking->usage.work = earlier.work + copies * chunk->usage.work;
    return SARTRE_OK;
}

/* Once a chunk is refused, the others show how much the job would need. Of a helix's many, a
 * sample does. */
sartre_status chunking_plan(struct chunking *chunking, int height, struct error *error)
{
    const int count = count_to_plan(chunking, height);
    if (chunking->chosen.chunk_height == height) {
        chunking->usage = chunking->chosen;
        chunking->refusal.message[0] = 0;
        return SARTRE_OK;
    }
    for (int i = 0; i < count;
         i += chunking->refusal.message[0] ? divide_up(count, MOST_CONE_CHUNKS) : 1)
        TRY(plan_chunk(chunking, height, i, false, error));
    if (chunking->refusal.message[0]) /* a sample does not give the sum */
        chunking->usage.solved_slices = 0;
    return SARTRE_OK;
}

/* Changes `best` only if the height fits. With no cap, others on the machine keep a quarter. */
static sartre_status try_height(struct chunking *chunking, int height, bool resident,
                                struct usage *best, struct error *error)
{
    const struct hardware *hardware = chunking->run->hardware;
    const int64_t limit = hardware->host_memory > 0 ? INT64_MAX : host_limit(hardware) / 4 * 3;
    for (int i = 0; i < count_to_plan(chunking, height); i++) {
        TRY(plan_chunk(chunking, height, i, resident, error));
        if (chunking->refusal.message[0] || chunking->usage.host_bytes > limit)
            return SARTRE_OK;
    }
    *best = chunking->usage;
    return SARTRE_OK;
}

static bool rays_join_slices(const struct chunking *chunking)
{
    return !chunking->is_stack && method_iterates(chunking->run->method);
}

/* The nearest good height, up to this one. Where chunks overlap, a short last one would cost a
 * whole overlap, so all get about one height. FBP's chunks keep the tiles of the whole job. */
static int good_height(const struct chunking *chunking, int height)
{
    const int slices = chunking->run->problem->grid.nz;
    if (chunking->is_stack || height == 0 || height == slices)
        return height;
    if (rays_join_slices(chunking))
        return divide_up(slices, MAX(divide_up(slices, height), 1));
    return height < TILE ? height : height / TILE * TILE;
}

/* Bisects between these heights, and tries the tallest first. If none fits, `best` is zeros. */
static sartre_status find_tallest(struct chunking *chunking, int thinnest, int tallest,
                                  bool resident, struct usage *best, struct error *error)
{
    *best = (struct usage){0};
    for (int next = MAX(good_height(chunking, tallest), thinnest), beyond = tallest + 1;
         next > best->chunk_height && beyond > thinnest;
         next = MAX(good_height(chunking, (best->chunk_height + beyond) / 2), thinnest)) {
        TRY(try_height(chunking, next, resident, best, error));
        beyond = best->chunk_height == next ? beyond : next;
    }
    return SARTRE_OK;
}

static sartre_status find_thinnest(const struct chunking *chunking, int *height,
                                   struct error *error)
{
    const int slices = chunking->run->problem->grid.nz;
    *height = 1;
    for (int i = 0; i <= SAMPLES && rays_join_slices(chunking); i++) {
        const int slice = i * (slices - 1) / SAMPLES;
        struct cutout cutout = {0};
        const sartre_status status =
            chunk_cut(&cutout, chunking->run, false, (struct span){slice, slice + 1}, error);
        *height = MAX(*height, MIN(span_count(cutout.slices) / THINNEST_PART, slices));
        cutout_free(&cutout);
        TRY(status);
    }
    return SARTRE_OK;
}

/* Plans only the chunk that solves the most slices, and counts those that all solve. */
static sartre_status plan_largest(struct chunking *chunking, int height, double *solved,
                                  struct error *error)
{
    const int slices = chunking->run->problem->grid.nz;
    int largest = 0, most = 0;
    *solved = 0;
    for (int first = 0; first < slices; first += height) {
        struct cutout cutout = {0};
        const sartre_status status =
            chunk_cut(&cutout, chunking->run, false,
                      (struct span){first, MIN(first + height, slices)}, error);
        const int count = span_count(cutout.slices);
        cutout_free(&cutout);
        TRY(status);
        *solved += count;
        largest = count > most ? first : largest;
        most = MAX(most, count);
    }
    return chunk_plan(&chunking->chunk, chunking->run, false, largest, height, false, error);
}

/* Thinner chunks overlap more, but stream less. Changes `best` if some would take less than `work`.
 * Plans that stream are slow to make, so the largest chunk's slowdown stands for that of all. */
static sartre_status find_fastest(struct chunking *chunking, int thinnest, double work,
                                  struct usage *best, struct error *error)
{
    const int slices = chunking->run->problem->grid.nz;
    const struct chunk *largest = &chunking->chunk;
    int fastest = 0;
    double solved = (double)best->solved_slices;
    for (int count = best->chunk_count; solved < work;) {
        count += 1 + count / 4;
        const int height = divide_up(slices, count);
        if (height < MAX(thinnest, RUN))
            break;
        TRY(plan_largest(chunking, height, &solved, error));
        const double slowdown = largest->usage.work / (double)largest->usage.solved_slices;
        if (!largest->refusal.message[0] && slowdown * solved < work) {
            fastest = height;
            work = slowdown * solved;
        }
    }
    return fastest > 0 ? try_height(chunking, fastest, false, best, error) : SARTRE_OK;
}

/* Where chunks do not overlap, those that stay on the devices are faster than any streaming. */
static sartre_status choose_chunks(struct chunking *chunking, int thinnest, int tallest,
                                   struct error *error)
{
    const int slices = chunking->run->problem->grid.nz;
    struct usage *chosen = &chunking->chosen;
    if (!rays_join_slices(chunking))
        TRY(find_tallest(chunking, RUN, slices - 1, true, chosen, error));
    if (chosen->chunk_height == 0)
        TRY(find_tallest(chunking, thinnest, tallest, false, chosen, error));
    return chosen->chunk_height > 0 && rays_join_slices(chunking)
               ? find_fastest(chunking, thinnest, chosen->work, chosen, error)
               : SARTRE_OK;
}

/* A job that chunks would change by more than their overlap does is left whole if it can be. */
static sartre_status choose_alone(struct chunking *chunking, int *height, struct error *error)
{
    const struct run *run = chunking->run;
    const int slices = run->problem->grid.nz;
    struct usage *chosen = &chunking->chosen;
    const bool stays_whole = method_couples_slices(run->method) || run->problem->needs_range;
    const bool would_change = stays_whole || rays_join_slices(chunking);
    *height = slices;
    TRY(try_height(chunking, slices, !would_change, chosen, error));
    const bool fits = chosen->chunk_height > 0;
    if (fits && (stays_whole || chosen->work <= WORTHWHILE * (double)chosen->solved_slices))
        return SARTRE_OK;
    int thinnest;
    TRY(find_thinnest(chunking, &thinnest, error));
    TRY(fits ? find_fastest(chunking, thinnest, chosen->work / WORTHWHILE, chosen, error)
             : choose_chunks(chunking, thinnest, slices - would_change, error));
    *height = chosen->chunk_height;
    if (*height > 0)
        return SARTRE_OK;
    TRY(chunking_plan(chunking, slices, error)); /* it may fit in the quarter left to others */
    *height = chunking->refusal.message[0] ? thinnest : slices;
    return SARTRE_OK;
}

sartre_status chunking_choose(struct chunking *chunking, int *height, struct error *error)
{
    const struct run *run = chunking->run;
    TRY(choose_alone(chunking, height, error));
    double negated = -*height;
    ranks_combine(&run->hardware->ranks, MAX_DOUBLES, &negated, 1);
    const int most = (int)-negated, multiple = RUN * run->hardware->devices.count;
    const bool rounds = chunking->is_stack && most < run->problem->grid.nz && most >= 2 * multiple;
    *height = rounds ? most / multiple * multiple : most;
    return SARTRE_OK;
}
