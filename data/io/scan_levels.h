/* What a scan's detector reads in the open beam and in the dark. Private to scan_read. */
#ifndef DATA_IO_SCAN_LEVELS_H
#define DATA_IO_SCAN_LEVELS_H

#include "data/io/scan.h"

/* Fills scan->levels for the selected rows, within the memory that the scan's reader allows. */
sartre_status scan_levels_read(struct scan *scan, const struct page_reader *reader,
                               const struct notes *notes, struct error *error);

#endif
