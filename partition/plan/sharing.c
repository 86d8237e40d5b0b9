#include "partition/plan/sharing.h"

struct span sharing_common(const struct sharing *sharing, int a, int b, int sheet)
{
    if (a == b)
        return (struct span){0, 0};
    return span_intersect(sharing_holding(sharing, a, sheet)->span,
                          sharing_holding(sharing, b, sheet)->span);
}

bool sharing_any(const struct sharing *sharing)
{
    for (int sheet = 0; sheet < sharing->sheet_count; sheet++)
        for (int a = 0; a < sharing->slab_count; a++)
            for (int b = 0; b < a; b++)
                if (span_count(sharing_common(sharing, a, b, sheet)) > 0)
                    return true;
    return false;
}

int64_t sharing_message_bytes(const struct sharing *sharing, int a, int b, int round)
{
    int64_t pitches = 0;
    FOR_SPAN (from, sharing->worker_slabs[a])
        FOR_SPAN (to, sharing->worker_slabs[b])
            FOR_SPAN (sheet, sharing->rounds[round])
                pitches +=
                    sharing_pitch(sharing, span_count(sharing_common(sharing, from, to, sheet)));
    return pitches * sharing->lines * (int64_t)sizeof(float);
}

int64_t sharing_total_bytes(const struct sharing *sharing)
{
    int64_t total = 0;
    for (int round = 0; round < sharing->round_count; round++)
        for (int a = 0; a < sharing->worker_count; a++)
            for (int b = 0; b < a; b++)
                total += 2 * sharing_message_bytes(sharing, a, b, round);
    return total;
}
