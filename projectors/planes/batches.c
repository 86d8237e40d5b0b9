#include "projectors/planes/batches.h"

#include "data/image.h"

enum {
    MAX_BATCH = 65535,            /* screens or views: the most groups along a GPU's slow axes */
    RESAMPLED_AT_ONCE = 16 << 20, /* floats; on an H100 a quarter of this took a third longer */
    THINNEST_LAYER = 16,          /* planes */
    CELLS_A_SLOT = 1 << 15        /* room enough for the layers */
};

struct needs {
    int64_t cells, halfway, images;
};

static struct needs needs_of(const struct screens *screens, struct span steps)
{
    const struct pose *first = &screens->poses[steps.first], *end = &screens->poses[steps.end];
    const struct screen *from = &screens->list[first->first_screen],
                        *to = &screens->list[end->first_screen];
    return (struct needs){to->cells.start - from->cells.start,
                          to->halfway.start - from->halfway.start,
                          end->image.start - first->image.start};
}

static int64_t resampling_floats(struct needs needs)
{
    return needs.halfway + needs.images;
}

/* A projection's cells are floats. A backprojection's may be halves. */
struct batch batch_of(const struct projector *projector, struct span steps, enum way way)
{
    const struct planes_tuning *tuning = &projector->tuning.planes;
    const struct screens *screens = &projector->screens;
    const int first_screen = screens->poses[steps.first].first_screen;
    const int each = way == BACKWARDS && projector->tuning.halves ? 2 : 1;
    int end = steps.first + 1;
    while (end < steps.end && screens->poses[end].end_screen - first_screen <= MAX_BATCH &&
           needs_of(screens, (struct span){steps.first, end + 1}).cells <= each * tuning->cell_room)
        end++;
    return (struct batch){.cells = each * tuning->resampling_room -
                                   screens->list[first_screen].cells.start,
                          .first_pose = steps.first,
                          .end_pose = end,
                          .first_screen = first_screen,
                          .end_screen = screens->poses[end].first_screen};
}

struct batch piece_of(const struct projector *projector, struct batch batch, int first)
{
    const struct screens *screens = &projector->screens;
    int end = first + 1;
    while (end < MIN(batch.end_pose, first + MAX_BATCH) &&
           resampling_floats(needs_of(screens, (struct span){first, end + 1})) <=
               projector->tuning.planes.resampling_room)
        end++;
    const struct needs needs = needs_of(screens, (struct span){first, end});
    const struct pose *pose = &screens->poses[first];
    return (struct batch){batch.cells,
                          -screens->list[pose->first_screen].halfway.start,
                          needs.halfway - pose->image.start,
                          first,
                          end,
                          pose->first_screen,
                          screens->poses[end].first_screen};
}

/* The groups that have work, if the batch's layers are so thick. */
static int64_t count_groups(const struct projector *projector, struct batch batch, int thickness)
{
    const struct planes_tuning *tuning = &projector->tuning.planes;
    int64_t groups = 0;
    for (int i = batch.first_screen; i < batch.end_screen; i++) {
        const struct screen *screen = &projector->screens.list[i];
        int64_t own = divide_up(screen->end_plane - screen->first_plane, thickness);
        for (int side = 0; side < (tuning->whole_columns ? 1 : 2); side++)
            own *= divide_up(region_size(&screen->cells, side), tuning->forward_cells[side]);
        groups += own;
    }
    return groups;
}

/* As many as fit in the slots. With a few groups more, a launch would take up to twice as long. */
struct forward_pass layers_of(const struct projector *projector, struct batch batch)
{
    const struct planes_tuning *tuning = &projector->tuning.planes;
    const int64_t cells =
        needs_of(&projector->screens, (struct span){batch.first_pose, batch.end_pose}).cells;
    int deepest = 0;
    for (int i = batch.first_screen; i < batch.end_screen; i++)
        deepest = MAX(deepest, projector->screens.list[i].end_plane -
                                   projector->screens.list[i].first_plane);
    for (int layers = MIN(MOST_LAYERS, deepest / THINNEST_LAYER); layers > 1; layers--) {
        const int thickness = divide_up(deepest, layers);
        if (layers * cells <= tuning->cell_room &&
            count_groups(projector, batch, thickness) <= tuning->slots)
            return (struct forward_pass){.layers = layers, thickness, (int)cells};
    }
    return (struct forward_pass){.layers = 1, MAX_DIMENSION};
}

/* Screens with the same key are peers. The deepest come first, so that the last groups to finish
 * are short ones. In passes, all screens across one axis start together. */
static int64_t key_of(const struct screen *screen, bool in_passes)
{
    const int64_t depth = screen->end_plane - screen->first_plane, size = MAX_DIMENSION + 1;
    return in_passes ? screen->axis
                     : ((size - depth) * 3 + screen->axis) * size + screen->first_plane;
}

/* Fills in the batch's turns. There are few keys, so this is quick. */
static void order_batch(struct screen *list, struct batch batch, bool in_passes)
{
    const struct span all = {batch.first_screen, batch.end_screen};
    int64_t key = 0;
    for (int turn = all.first; turn < all.end;) {
        const int first = turn;
        int64_t next = INT64_MAX;
        FOR_SPAN (i, all) {
            const int64_t own = key_of(&list[i], in_passes);
            if (own == key)
                list[turn++].turn.screen = i;
            next = own > key ? MIN(next, own) : next;
        }
        for (int i = first; i < turn; i++)
            list[i].turn = (struct turn){list[i].turn.screen, (unsigned short)(turn - first),
                                         (unsigned short)(i - first)};
        key = next;
    }
}

/* These must be the very batches that planes_forward launches, since turns stay within a batch. */
static void order_batches(struct projector *projector, const struct plan *plan)
{
    for (int i = 0; i < plan->waves * plan->schedule->subset_count; i++)
        for (struct span poses = plan_wave(plan, i / plan->waves, i % plan->waves);
             poses.first < poses.end;) {
            const struct batch batch = batch_of(projector, poses, FORWARDS);
            order_batch(projector->screens.list, batch,
                        projector->tuning.planes.pass < MAX_DIMENSION);
            poses.first = batch.end_pose;
        }
}

/* The floats of the scratch buffer: a fraction of the slab's memory, and a copy of a subset's rays.
 * A GPU gets up to a second copy, so that the standard cone is backprojected in one batch even by
 * SIRT. A second batch finds the weights again, which takes 4% longer. */
static int64_t budget_of(const struct projector *projector, const struct layout *layout)
{
    const struct plan *plan = layout->plan;
    const int64_t voxels = layout_volume_bytes(layout, &(struct array){0}) / 4,
                  rays = layout->ray_starts[plan->matrices->count],
                  subset = layout->subset_bytes / 4;
    if (plan->rounds == ROUNDS_NONE)
        return voxels / 8 + subset * (1 + projector->tuning.halves);
    return MIN(voxels / 5, (voxels + rays) / 11) + subset +
           (projector->tuning.halves ? MIN(subset, voxels / 40 + subset * 3 / 10) : 0);
}

/* Resampling gets what the cells leave of the budget, up to a limit. */
void planes_reserve(struct projector *projector, struct layout *layout)
{
    const struct screens *screens = &projector->screens;
    const struct plan *plan = layout->plan;
    int64_t cells[2] = {0}, resampling[2] = {0}; /* of the largest view, and subset */
    for (int i = 0; i < plan->matrices->count + plan->schedule->subset_count; i++) {
        const int subset = i - plan->matrices->count, whole = subset >= 0;
        const struct needs needs =
            needs_of(screens, whole ? plan->schedule->subsets[subset] : (struct span){i, i + 1});
        cells[whole] = MAX(cells[whole], needs.cells);
        resampling[whole] = MAX(resampling[whole], resampling_floats(needs));
    }
    struct planes_tuning *tuning = &projector->tuning.planes;
    const int64_t budget = budget_of(projector, layout);
    const int64_t wanted = MIN(MAX(budget - cells[1], budget / 4), RESAMPLED_AT_ONCE);
    tuning->resampling_room = MAX(MIN(wanted, resampling[1]), resampling[0]) / 8 * 8;
    const int64_t layered = MIN(MOST_LAYERS * cells[1], (int64_t)CELLS_A_SLOT * tuning->slots);
    tuning->cell_room =
        MAX(MIN(MIN(budget - tuning->resampling_room, MAX(cells[1], layered)), INT32_MAX / 2),
            cells[0]);
    layout->scratch_bytes =
        MAX(layout->scratch_bytes, 4 * (tuning->resampling_room + tuning->cell_room));
    order_batches(projector, plan);
    projector->bytes[WORK_POSES] = plan->matrices->count * (int64_t)sizeof *screens->poses;
    projector->bytes[WORK_FILTERS] = plan->matrices->count * (int64_t)sizeof *screens->filters;
    projector->bytes[WORK_SCREENS] = (screens->count + 1) * (int64_t)sizeof *screens->list;
}
