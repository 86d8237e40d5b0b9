/* An OLE2 compound file, which holds named streams in folders. Only for builds with HAVE_OLE. */
#ifndef DATA_IO_ZEISS_COMPOUND_H
#define DATA_IO_ZEISS_COMPOUND_H

#include "data/error.h"

struct compound;

/* Each call of compound_share needs a compound_close of its own. */
sartre_status compound_open(struct compound **opened, const char *path, struct error *error);
struct compound *compound_share(struct compound *file);
void compound_close(struct compound *file);

/* The bytes in a stream, or 0 if it is absent. Names are like "Folder/Stream", in any letter case.
 */
int64_t compound_size(struct compound *file, const char *name);

/* Threads may call this at once. */
sartre_status compound_read(struct compound *file, const char *name, int64_t offset, int64_t count,
                            void *bytes, struct error *error);

#endif
