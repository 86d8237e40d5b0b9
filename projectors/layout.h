/* Where everything of one slab lies on its device, and how large it is. Needs no device. */
#ifndef PROJECTORS_LAYOUT_H
#define PROJECTORS_LAYOUT_H

#include "projectors/records.h"
#include "projectors/variant.h"

enum buffer {
    BUFFER_VOLUME,
    BUFFER_MIRROR,   /* the volume as halves, if the variant wants that */
    BUFFER_SHARES,   /* with SYNC_ITERATION: the band's share of each voxel's weight */
    BUFFER_PREVIOUS, /* with momentum: the last iterate */
    BUFFER_ROUGH,    /* with total variation: the volume before it, and then the three parts of the
                        flow */
    BUFFER_FLOW_X,
    BUFFER_FLOW_Y,
    BUFFER_FLOW_Z,
    BUFFER_MEASURED, /* the bands of all views, or of one subset in one pass or a stream */
    BUFFER_PARTIAL,  /* one subset's projections, then its residuals; also carries transfers */
    BUFFER_STAGED,   /* residuals as `back` reads them, or ART's norms */
    BUFFER_SQUARES,
    BUFFER_TOTALS,
    BUFFER_VIEWS,
    BUFFER_COUNT
};

struct layout {
    struct variant variant;
    struct shape shape;
    struct view_record *views; /* [step] */
    int widest_staged_pitch;
    bool shares_rows;
    int64_t bytes[BUFFER_COUNT], subset_bytes; /* the latter: of the largest subset's rays */
};

sartre_status layout_create(struct layout *layout, const struct plan *plan, int slab,
                            const struct device_info *device, enum kernels kernels,
                            struct error *error);
void layout_free(struct layout *layout);

#endif
