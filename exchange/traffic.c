#include "exchange/traffic.h"

void traffic_of_round(struct traffic *traffic, const struct sharing *sharing, int round)
{
    traffic->workers = sharing->worker_count;
    for (int a = 0; a < traffic->workers; a++)
        for (int b = 0; b <= a; b++)
            traffic->bytes[a][b] = traffic->bytes[b][a] =
                sharing_message_bytes(sharing, a, b, round);
}

void traffic_reserve(struct traffic *traffic, const struct sharing *sharing)
{
    traffic->workers = sharing->worker_count;
    for (int a = 0; a < traffic->workers; a++)
        for (int b = 0; b <= a; b++)
            for (int round = 0; round < sharing->round_count; round++) {
                const int64_t bytes = sharing_message_bytes(sharing, a, b, round);
                traffic->bytes[a][b] = traffic->bytes[b][a] = MAX(traffic->bytes[a][b], bytes);
            }
}

void traffic_chain(struct traffic *traffic, int workers, int64_t bytes)
{
    *traffic = (struct traffic){.workers = workers};
    for (int i = 1; i < workers; i++)
        traffic->bytes[i - 1][i] = traffic->bytes[i][i - 1] = bytes;
}

int64_t traffic_total(const struct traffic *traffic)
{
    int64_t total = 0;
    for (int from = 0; from < traffic->workers; from++)
        for (int to = 0; to < traffic->workers; to++)
            total += from == to ? 0 : traffic->bytes[from][to];
    return total;
}

int traffic_list(const struct traffic *traffic, struct message *messages)
{
    int count = 0;
    for (int from = 0; from < traffic->workers; from++)
        for (int to = 0; to < traffic->workers; to++)
            if (from != to && traffic->bytes[from][to] > 0)
                messages[count++] = (struct message){from, to, traffic->bytes[from][to], 0, 0};
    return count;
}
