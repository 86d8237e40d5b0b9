/* What the program says while it works, on standard error, and how it takes an interrupt. */
#include "recon/cli/command.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* On a terminal the progress line is rewritten in place, and other lines first erase it. */
static const char *fresh_line(void)
{
    return isatty(STDERR_FILENO) ? "\r\033[K" : "";
}

void console_error(const struct error *error)
{
    fprintf(stderr, "%ssartre: %s\n", fresh_line(), error->message);
}

static void say(void *context, sartre_message_kind kind, const char *line)
{
    const struct options *options = ((const struct console *)context)->options;
    if (options->ranks.rank == 0 && (kind == SARTRE_WARNING || !options->quiet))
        fprintf(stderr, "%s%s%s\n", fresh_line(), kind == SARTRE_SUMMARY ? "" : "sartre: ", line);
}

static void print_duration(double seconds)
{
    const long whole = lround(seconds);
    if (whole < 60)
        fprintf(stderr, "%.1f s", seconds);
    else if (whole < 3600)
        fprintf(stderr, "%ld min %02ld s", whole / 60, whole % 60);
    else
        fprintf(stderr, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

static void print_iteration(struct console *console, const sartre_progress *now)
{
    const bool in_place = isatty(STDERR_FILENO), is_first = console->seconds == 0;
    const bool is_last = now->iteration == now->iterations && now->chunk == now->chunks;
    console->seconds += now->seconds;
    /* A log gets a line a second at most. */
    if (!in_place && !is_first && !is_last && console->seconds < console->last_line + 1)
        return;
    console->last_line = console->seconds;
    fputs(fresh_line(), stderr);
    if (now->chunks > 1)
        fprintf(stderr, "chunk %d/%d  ", now->chunk, now->chunks);
    fprintf(stderr, "iteration %d/%d  residual %.4g  ", now->iteration, now->iterations,
            now->residual);
    print_duration(is_last ? console->seconds : now->seconds_left);
    fputs(is_last                                  ? " in all"
          : console->options->method.tolerance > 0 ? " left at most"
                                                   : " left",
          stderr);
    if (is_last || !in_place)
        fputc('\n', stderr);
}

static atomic_int caught_signal; /* global, because a signal handler has no context */

static void remember(int number)
{
    caught_signal = number;
}

/* From now on SIGINT, SIGTERM and SIGHUP are only noted, and a file too large is a failed write. */
static void defer_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (int i = 0; i < COUNT(signals); i++)
        if (signal(signals[i], remember) == SIG_IGN)
            signal(signals[i], SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

/* Until there is something to save or to clear away, a signal may end the program at once. */
static int follow(void *context, const sartre_progress *now)
{
    struct console *console = context;
    const struct options *options = console->options;
    if (now->stage == SARTRE_WRITING || (options->checkpointing.folder && now->iterations > 0))
        defer_signals();
    if (now->stage == SARTRE_ITERATED && options->ranks.rank == 0 && !options->quiet)
        print_iteration(console, now);
    return caught_signal != 0;
}

struct observer console_observer(struct console *console)
{
    return (struct observer){{say, console}, follow, .context = console};
}
