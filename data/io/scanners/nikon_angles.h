/* The files of angles that a Nikon scanner leaves beside its header. */
#ifndef DATA_IO_SCANNERS_NIKON_ANGLES_H
#define DATA_IO_SCANNERS_NIKON_ANGLES_H

#include "data/io/scanners/scanner.h"

/* The `angles` of struct scanner. It lists NAME.ang and NAME_ctdata.txt as inputs, used or not. */
sartre_status nikon_angles(const struct header *header, struct scan *scan,
                           const struct notes *notes, struct error *error);

#endif
