/* Finds the views that recorded no object: the shutter was closed, or the sample was out of the
 * beam. Only a view with a suspect row is examined, so a sound scan is not read twice. */
#ifndef DATA_PREP_BLANK_VIEWS_H
#define DATA_PREP_BLANK_VIEWS_H

#include "data/sample.h"

enum view_state { VIEW_UNEXAMINED, VIEW_SOUND, VIEW_DARK, VIEW_EMPTY };

struct row_size {
    float mean, rms; /* of its line integrals, or NaN */
    float lost;      /* the share of its rays that have none */
};

/* Zeros suspect no row. */
struct blank_views {
    struct page_reader from;
    bool seeks_empty;
    int count;                           /* of the glanced rows */
    struct row_size usual[GLANCED_ROWS]; /* their medians over the views */
    int witness;                         /* the one of them by which views are examined */
    _Atomic unsigned char *states;       /* [view]: an enum view_state */
};

/* `sample` is a sample_glance of `from`. Empty views should be sought only where every view is
 * meant to show the same slices. */
sartre_status blank_views_open(struct blank_views *blanks, struct page_reader from,
                               const struct image *sample, bool seeks_empty, struct error *error);
void blank_views_close(struct blank_views *blanks);

/* Whether these line integrals of one row are to be left out. Threads may call it at once. */
sartre_status blank_views_spoil(const struct blank_views *blanks, int view, int row,
                                const float *values, bool *spoilt, struct error *error);

/* Takes the blank views off both ends of the span. */
sartre_status blank_views_trim(const struct blank_views *blanks, struct span *views,
                               struct error *error);

/* Among the views that have been examined so far. */
bool view_is_blank(const struct blank_views *blanks, int view);

#endif
