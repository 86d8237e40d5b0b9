#include "data/prep/gaps.h"

#include <math.h>

bool gaps_fill(float *row, int columns)
{
    int whole = 0; /* most rows have no gap, and this finds that out quickly */
    while (whole < columns && !isnan(row[whole]))
        whole++;
    bool any = whole > 0;
    for (int last = whole - 1, next = whole; next <= columns; next++) {
        if (next < columns && isnan(row[next]))
            continue;
        any |= next < columns;
        const float left = last >= 0 ? row[last] : next < columns ? row[next] : 0;
        const float right = next < columns ? row[next] : left;
        for (int i = last + 1; i < next; i++)
            row[i] = left + (right - left) * (float)(i - last) / (float)(next - last);
        last = next;
    }
    return any;
}
