#include "data/prep/survey.h"

#include "data/threads.h"

#include <stdlib.h>

enum { SURVEYED_VIEWS = 48 };

sartre_status survey_plan(struct survey *survey, const struct page_reader *projections,
                          const bool *blind, struct error *error)
{
    const int pages = projections->pages;
    *survey = (struct survey){.projections = projections};
    TRY(ALLOCATE(survey->views, pages, error));
    for (int view = 0; view < pages; view++) {
        /* Take the ends of each run of kept views, since in a helix they reach the furthest. */
        const bool is_end =
            view == 0 || view == pages - 1 || (blind && (blind[view - 1] || blind[view + 1]));
        if (!(blind && blind[view]) && (is_end || view % divide_up(pages, SURVEYED_VIEWS) == 0))
            survey->views[survey->count++] = view;
    }
    return SARTRE_OK;
}

void survey_free(struct survey *survey)
{
    free(survey->views);
}

struct pass {
    const struct survey *survey;
    void (*look)(void *context, struct sighting sighting);
    void *context;
    struct span band;
};

static sartre_status look_at_band(void *context, int sample, struct error *error)
{
    const struct pass *pass = context;
    const struct page_reader *reader = pass->survey->projections;
    const int view = pass->survey->views[sample];
    struct image pixels;
    TRY(image_create(&pixels, reader->columns, span_count(pass->band), 1, error));
    const sartre_status status =
        reader->read(reader->context, view, pass->band, pixels.values, error);
    if (status == SARTRE_OK)
        pass->look(pass->context, (struct sighting){sample, view, pass->band, &pixels});
    image_free(&pixels);
    return status;
}

sartre_status survey_run(const struct survey *survey,
                         void (*look)(void *context, struct sighting sighting), void *context,
                         struct error *error)
{
    const struct page_reader *reader = survey->projections;
    const struct span rows = reader_share(reader, (struct span){0, reader->rows});
    const int height = reader_band(reader, 2 * SURVEYED_VIEWS);
    for (int first = rows.first; first < rows.end; first += height) {
        struct pass pass = {survey, look, context, {first, MIN(first + height, rows.end)}};
        TRY(threads_try(survey->count, look_at_band, &pass, error));
        reader_rest(reader);
    }
    return SARTRE_OK;
}
