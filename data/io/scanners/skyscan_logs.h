/* Which images a SkyScan log stands for. A scan leaves several logs with the same keys: its own,
 * one for each of its connected parts, and one for each reconstruction. */
#ifndef DATA_IO_SCANNERS_SKYSCAN_LOGS_H
#define DATA_IO_SCANNERS_SKYSCAN_LOGS_H

#include "data/io/scanners/scanner.h"

#define SKYSCAN_SOD_KEY "Object to Source (mm)"

/* The `standing` of struct format. */
enum standing skyscan_standing(const char *path);

/* The `images` of struct scanner. Refuses the log of a whole connected scan. */
sartre_status skyscan_images(const struct header *header, struct scanner_images *images,
                             const struct notes *notes, struct error *error);

#endif
