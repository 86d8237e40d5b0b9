/* Which images a SkyScan log stands for. A scan leaves several logs with the same keys: its own,
 * one for each of its connected parts, and one for each reconstruction. */
#ifndef DATA_IO_SCANNERS_SKYSCAN_LOGS_H
#define DATA_IO_SCANNERS_SKYSCAN_LOGS_H

#include "data/io/scanners/scanner.h"

#define SKYSCAN_SOD_KEY "Object to Source (mm)"

/* For scan_format's `standing`. */
enum standing skyscan_standing(const char *path);

/* For scanner's `images`. Refuses the log of several connected parts. */
sartre_status skyscan_images(const struct header *header, struct scanner_images *images,
                             const struct notes *notes, struct error *error);

#endif
