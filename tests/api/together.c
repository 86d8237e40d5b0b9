/* Several jobs in one process at once. */
#include "tests/api/ball.h"
#include "tests/suites.h"

#include <pthread.h>

enum { JOBS = 4 };

/* What the header asks for. ThreadSanitizer keeps about as much of its own there. */
#ifdef __SANITIZE_THREAD__
enum { STACK = 3 << 20 };
#else
enum { STACK = 1 << 20 };
#endif

struct runner {
    struct ball ball;
    pthread_t thread;
    pthread_barrier_t *step;
    sartre_status status;
    bool cancels;
};

/* No job starts to iterate before all are ready, so they surely overlap. */
static int keep_in_step(void *context, const sartre_progress *progress)
{
    const struct runner *runner = context;
    if (progress->stage == SARTRE_STARTED)
        pthread_barrier_wait(runner->step);
    return runner->cancels && progress->iteration == 1;
}

static void *run(void *context)
{
    struct runner *runner = context;
    runner->status = ball_reconstruct(&runner->ball);
    return NULL;
}

/* The jobs are also the first in the process to use OpenCL. */
START_TEST(each_gets_what_it_would_get_alone)
{
    static const char *const starts[JOBS] = {"zero", "fbp", "fbp", "zero"};
    static const char *const devices[JOBS] = {NULL, "0,0", NULL, NULL};
    static struct runner runners[JOBS];
    pthread_barrier_t step;
    pthread_barrier_init(&step, NULL, JOBS);
    for (int i = 0; i < JOBS; i++) {
        struct runner *runner = &runners[i];
        *runner = (struct runner){.step = &step, .cancels = i == JOBS - 1};
        ball_create(&runner->ball);
        SET(runner->ball.job, "init", starts[i]);
        SET(runner->ball.job, "devices", devices[i]);
        OK(sartre_set_number(runner->ball.job, "subsets", 8 + i));
        sartre_on_progress(runner->ball.job, keep_in_step, runner);
    }
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK);
    for (int i = 0; i < JOBS; i++)
        ck_assert_int_eq(pthread_create(&runners[i].thread, &small, run, &runners[i]), 0);
    for (int i = 0; i < JOBS; i++)
        pthread_join(runners[i].thread, NULL);
    pthread_attr_destroy(&small);
    pthread_barrier_destroy(&step);

    for (int i = 0; i < JOBS; i++) {
        struct ball *ball = &runners[i].ball;
        if (runners[i].cancels) {
            ck_assert_int_eq(runners[i].status, SARTRE_CANCELLED);
        } else {
            OK(of_job(ball->job, runners[i].status));
            BELOW(relative_error(&ball->volume, &ball->truth), 0.15);
            sartre_on_progress(ball->job, NULL, NULL);
            OK(sartre_reconstruct(ball->job, ball->projections.values, ball->scan,
                                  ball->truth.values, ball->grid));
            ck_assert_double_eq(relative_error(&ball->volume, &ball->truth), 0);
        }
        ball_free(ball);
    }
}
END_TEST

Suite *together_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "together");
    tcase_add_test(tests, each_gets_what_it_would_get_alone);
    return suite;
}
