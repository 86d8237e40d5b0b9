#include "recon/cli/signals.h"

#include "data/error.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int caught_signal; /* a handler can reach nothing else */

static void remember(int number)
{
    caught_signal = number;
}

void signals_defer(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < COUNT(signals); i++)
        if (signal(signals[i], remember) == SIG_IGN)
            signal(signals[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool signals_caught(void)
{
    return caught_signal != 0;
}
