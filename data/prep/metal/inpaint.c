#include "data/prep/metal/inpaint.h"

#include "data/prep/gaps.h"

#include <stdlib.h>

/* Between two of the guide's pixels, by `part`. */
struct between {
    int first, second;
    float part;
};

static struct between between_of(struct axis axis, int index)
{
    const double place = MIN(MAX((index - axis.first) / axis.step, 0), axis.count - 1);
    const int first = (int)place;
    return (struct between){first, MIN(first + 1, axis.count - 1), (float)(place - first)};
}

static float mix(float first, float second, float part)
{
    return first + part * (second - first);
}

static void enlarge_guide(const struct inpainting *job, int view, int row, float *guide)
{
    const struct between down = between_of(job->rows, row);
    const float *upper = image_row(&job->guide, view, down.first),
                *lower = image_row(&job->guide, view, down.second);
    for (int column = 0; column < job->from.columns; column++) {
        const struct between at = between_of(job->columns, column);
        guide[column] = mix(mix(upper[at.first], upper[at.second], at.part),
                            mix(lower[at.first], lower[at.second], at.part), down.part);
    }
}

/* `filled` gets the row with no NaN. */
static void fill_row(const float *row, const float *guide, int columns, float *filled)
{
    for (int i = 0; i < columns; i++)
        filled[i] = row[i] - guide[i];
    gaps_fill(filled, columns);
    for (int i = 0; i < columns; i++)
        filled[i] += guide[i];
}

/* `scratch` has room for two rows. Rays that were left out beside the trace stay so. */
static void replace_row(const struct inpainting *job, int view, int row, const bool *marks,
                        float *values, float *scratch)
{
    const int columns = job->from.columns;
    bool any = false;
    for (int i = 0; i < columns; i++)
        if (marks[i])
            values[i] = NAN, any = true;
    if (!any || !job->guide.values)
        return;
    enlarge_guide(job, view, row, scratch + columns);
    fill_row(values, scratch + columns, columns, scratch);
    for (int i = 0; i < columns; i++)
        values[i] = marks[i] ? scratch[i] : values[i];
}

static sartre_status read_inpainted(const void *context, int view, struct span rows, float *values,
                                    struct error *error)
{
    const struct inpainting *job = context;
    const int64_t columns = job->from.columns;
    bool *marks = NULL;
    float *scratch = NULL;
    sartre_status status;
    ATTEMPT(job->from.read(job->from.context, view, rows, values, error));
    ATTEMPT(ALLOCATE(marks, span_count(rows) * columns, error));
    ATTEMPT(ALLOCATE(scratch, 2 * columns, error));
    metal_trace_mark(job->trace, view, rows, marks);
    FOR_SPAN (row, rows) {
        const int64_t start = (row - rows.first) * columns;
        replace_row(job, view, row, marks + start, values + start, scratch);
    }
clean_up:
    free(marks);
    free(scratch);
    return status;
}

struct page_reader inpainting_reader(const struct inpainting *inpainting)
{
    struct page_reader reader = inpainting->from;
    reader.read = read_inpainted;
    reader.context = inpainting;
    reader.memory.held += image_count(&inpainting->guide) * (int64_t)sizeof(float);
    return reader;
}

static sartre_status read_guided(const void *context, int view, struct span rows, float *values,
                                 struct error *error)
{
    (void)error;
    const struct guided_scan *job = context;
    const int columns = job->scan->columns;
    FOR_SPAN (row, rows)
        fill_row(image_row(job->scan, view, row), image_row(job->guide, view, row), columns,
                 values + (int64_t)(row - rows.first) * columns);
    return SARTRE_OK;
}

struct page_reader guided_reader(const struct guided_scan *guided)
{
    struct page_reader reader = reader_of(guided->scan);
    reader.read = read_guided;
    reader.context = guided;
    return reader;
}

/* In units of the level. Streaks that interpolation leaves are mostly fainter than FLAT, and
 * denser matter keeps its value from DENSE on. Ramps join the classes, so that edges stay in place.
 */
#define FLAT 0.25
#define DENSE 1.6

void flatten_to_model(struct image *volume, double level)
{
    for (float *voxel = volume->values; voxel < volume->values + image_count(volume); voxel++) {
        const double x = *voxel / level;
        const double soft = (x - FLAT) / (1 - 2 * FLAT),
                     dense = 1 + (x - 1 - FLAT) * (DENSE - 1) / (DENSE - 1 - FLAT);
        *voxel = (float)(level * (x < 1 + FLAT ? MIN(MAX(soft, 0), 1) : MIN(dense, x)));
    }
}

/* FBP makes the field's rim too bright, so the model fades out over this part of the radius. */
#define RIM 0.2

void confine_model(struct image *model, double level, double radius)
{
    for (int y = 0; y < model->rows; y++)
        for (int x = 0; x < model->columns; x++) {
            const double out =
                hypot(x - (model->columns - 1) / 2.0, y - (model->rows - 1) / 2.0) / radius;
            const double kept = MIN(MAX((1 - out) / RIM, 0), 1);
            for (int z = 0; z < model->pages; z++)
                image_row(model, z, y)[x] = (float)(kept * (image_row(model, z, y)[x] - level));
        }
}
