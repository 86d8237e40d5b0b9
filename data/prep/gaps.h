/* Stand-ins for rays that were left out, for filters that need a value everywhere. */
#ifndef DATA_PREP_GAPS_H
#define DATA_PREP_GAPS_H

#include <stdbool.h>

/* Interpolates each NaN from the values beside it. A row with none becomes zeros, and gives false.
 */
bool gaps_fill(float *row, int columns);

#endif
