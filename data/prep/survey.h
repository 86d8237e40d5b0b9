/* A pass over all rows of a few views, within the reader's memory limit. */
#ifndef DATA_PREP_SURVEY_H
#define DATA_PREP_SURVEY_H

#include "data/stream.h"

struct survey {
    const struct page_reader *projections;
    int *views, count;
};

/* Some rows of one surveyed view. */
struct sighting {
    int sample, view; /* `sample` counts the surveyed views */
    struct span rows;
    const struct image *pixels;
};

/* Chooses the views, but none that is `blind`, which may be NULL. */
sartre_status survey_plan(struct survey *survey, const struct page_reader *projections,
                          const bool *blind, struct error *error);
void survey_free(struct survey *survey);

/* Threads call `look` at once, but not for one sample. Under MPI a process sees only its share of
 * the rows, so the results need reader_pool. */
sartre_status survey_run(const struct survey *survey,
                         void (*look)(void *context, struct sighting sighting), void *context,
                         struct error *error);

#endif
