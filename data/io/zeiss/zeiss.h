/* What the parts of the reader of Zeiss (Xradia) files share. Only for builds with HAVE_OLE. */
#ifndef DATA_IO_ZEISS_ZEISS_H
#define DATA_IO_ZEISS_ZEISS_H

#include "data/io/format.h"
#include "data/io/zeiss/compound.h"

struct zeiss {
    struct compound *file;
    const char *path;
    const struct notes *notes;
};

enum zeiss_type { ZEISS_UINT32, ZEISS_FLOAT };

/* Reads a stream's first number, and leaves `number` alone if there is no such stream. */
sartre_status zeiss_number(const struct zeiss *zeiss, const char *name, enum zeiss_type type,
                           double *number, struct error *error);

/* Reads a stream's first `count` floats. The table stays empty if there is no such stream. */
sartre_status zeiss_floats(const struct zeiss *zeiss, const char *name, int count,
                           struct table *table, struct error *error);

/* Opens the views, and the flats if the options leave them to the file. */
sartre_status zeiss_open_images(const struct zeiss *zeiss, struct scan *scan, struct error *error);

#endif
