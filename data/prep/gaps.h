/* Fills in rays that were left out, for filters that need a value everywhere. */
#ifndef DATA_PREP_GAPS_H
#define DATA_PREP_GAPS_H

#include <stdbool.h>

/* Interpolates each NaN from the values beside it. A row of only NaN becomes 0, and gives false. */
bool gaps_fill(float *row, int columns);

#endif
