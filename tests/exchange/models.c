/* The link and GSM models on cases small enough to work out by hand. */
#include "exchange/model/rehearsal.h"
#include "tests/suites.h"

#define SAME(a, b) ck_assert_double_eq_tol(a, b, 1e-9)

/* A message of 100 bytes takes 1 + 10 pinned, 2 + 20 pageable, and 1 + 2 between peers. */
static const struct link example = {"example", {10, 1}, {5, 2}, {50, 1}, 1};

/* A chunk of 20 bytes takes 1 + 2 to enter and 1 + 4 to leave. */
static const struct gsm_design small = {400, 20, 2, {10, 1}, {5, 1}, ARBITER_ROUND_ROBIN};

static const struct {
    enum path path;
    int workers, gpus_a_bridge;
    double seconds;
} cases[] = {
    /* Kernels take 3 before, 15 during and 4 after. */
    {PATH_HOST, 2, 1, 3 + 22 + 15 + 22 + 4},
    {PATH_PINNED, 2, 1, 3 + 11 + 11 + 4},
    {PATH_MAPPED, 2, 1, 3 + 11 + 15 + 11 + 4},
    {PATH_PEER, 2, 1, 3 + 15 + 4},
    {PATH_GSM, 2, 1, 3 + 3 + 10 * 5 + 4},
    /* The middle worker receives its first message while it sends its second. */
    {PATH_PINNED, 3, 1, 3 + 11 + 11 + 11 + 4},
    /* With blocking copies, it receives only after sending both. */
    {PATH_HOST, 3, 1, 3 + 44 + 15 + 44 + 4},
    /* On a shared bridge the second copy starts 10 later, each way. */
    {PATH_PINNED, 2, 2, 3 + 21 + 21 + 4},
    {PATH_PEER, 2, 2, 3 + 15 + 4},
    {PATH_PINNED, 1, 1, 3 + 15 + 4},
};

START_TEST(each_path_takes_the_hand_computed_time)
{
    static struct traffic traffic;
    const struct kernel_times times[] = {{3, 15, 4}, {3, 15, 4}, {3, 15, 4}};
    struct link link = example;
    link.gpus_a_bridge = cases[_i].gpus_a_bridge;
    struct link_model model = {link, .path = cases[_i].path};
    traffic_chain(&traffic, cases[_i].workers, 100);
    OK(gsm_model_create(&model.gsm, &small, traffic.workers, ERROR));
    SAME(link_model_round(&model, &traffic, times), cases[_i].seconds);
    if (cases[_i].path == PATH_HOST)
        SAME(link_model_round(&model, &traffic, times), 2 * cases[_i].seconds);
    gsm_model_free(model.gsm);
}
END_TEST

/* Worker 1 is late, so the first message of worker 0 arrives at 23. Its second is ready only then,
 * and not at 4. */
START_TEST(a_message_waits_until_the_last_has_been_taken)
{
    static const struct traffic traffic = {2, {{0, 100}}};
    struct link_model model = {example, .path = PATH_PEER};
    SAME(link_model_round(&model, &traffic, (struct kernel_times[]){{2, 0, 0}, {20, 0, 0}}), 23);
    SAME(link_model_round(&model, &traffic, (struct kernel_times[]){{2, 10, 0}, {0, 0, 0}}), 33);
}
END_TEST

static struct gsm_statistics carry(struct gsm_design design, struct message *messages, int count,
                                   const struct gsm_observer *observer)
{
    struct gsm_model *model = NULL;
    OK(gsm_model_create(&model, &design, 4, ERROR));
    OK(gsm_model_run(model, messages, count, observer, ERROR));
    const struct gsm_statistics statistics = *gsm_model_statistics(model);
    gsm_model_free(model);
    return statistics;
}

START_TEST(a_full_channel_holds_the_sender_back)
{
    struct gsm_design design = small;
    struct message message = {0, 1, 60, 0, 0};
    struct gsm_statistics roomy = carry(design, &message, 1, NULL);
    SAME(message.done, 3 + 3 * 5);
    ck_assert(roomy.channels[0].stalls == 0 && roomy.channels[0].peak_bytes == 60);
    SAME(roomy.channels[0].arbiter_seconds, 0 + 2 + 4);

    design.capacity = 40; /* one chunk a channel */
    struct gsm_statistics tight = carry(design, &message, 1, NULL);
    SAME(message.done, 3 * (3 + 5));
    ck_assert(tight.channels[0].stalls == 2 && tight.channels[1].chunks == 0);
    SAME(tight.channels[0].stall_seconds, 2 * 5);
    SAME(channel_occupancy(&tight, 0), 1);
}
END_TEST

/* While device 1's chunk leaves (3 to 8), device 3's is ready at 4 and device 2's at 5. */
START_TEST(the_arbiter_decides_who_reads_next)
{
    struct gsm_design design = small;
    design.arbiter = (enum arbiter)_i;
    struct message messages[] = {{0, 1, 20, 0, 0}, {1, 3, 20, 1, 0}, {3, 2, 20, 2, 0}};
    carry(design, messages, COUNT(messages), NULL);
    SAME(messages[0].done, 8);
    SAME(messages[1].done, _i == ARBITER_FIRST_COME ? 13 : 18);
    SAME(messages[2].done, _i == ARBITER_FIRST_COME ? 18 : 13);
}
END_TEST

struct ledger {
    const struct message *messages, *owners[400];
    int64_t capacity, delivered[12];
};

static sartre_status check_move(void *context, struct gsm_move move, struct error *error)
{
    (void)error;
    struct ledger *ledger = context;
    ck_assert_int_le(move.address + move.bytes, ledger->capacity);
    for (int64_t at = move.address; at < move.address + move.bytes; at += 4) {
        ck_assert_ptr_eq(ledger->owners[at], move.leaves ? move.message : NULL);
        ledger->owners[at] = move.leaves ? NULL : move.message;
    }
    int64_t *delivered = &ledger->delivered[move.message - ledger->messages];
    ck_assert(!move.leaves || move.offset == *delivered);
    *delivered += move.leaves ? move.bytes : 0;
    return SARTRE_OK;
}

START_TEST(any_design_delivers_everything_within_its_capacity)
{
    struct dice dice = {(uint64_t)_i};
    struct gsm_design design = small;
    design.channels = random_int(&dice, 1, 5);
    design.capacity = random_int(&dice, 4 * design.channels, 400);
    design.chunk = random_int(&dice, 4, 100);
    design.arbiter = (enum arbiter)(_i % 2);
    struct message messages[12];
    for (int i = 0; i < COUNT(messages); i++)
        messages[i] =
            (struct message){i / 3, (i / 3 + 1 + i % 3) % 4, INT64_C(4) * random_int(&dice, 1, 200),
                             random_between(&dice, 0, 50), 0};
    struct ledger ledger = {.messages = messages, .capacity = design.capacity};
    const struct gsm_statistics statistics =
        carry(design, messages, COUNT(messages), &(struct gsm_observer){check_move, &ledger});
    for (int i = 0; i < COUNT(messages); i++)
        ck_assert(ledger.delivered[i] == messages[i].bytes && messages[i].done > messages[i].ready);
    for (int i = 0; i < design.channels; i++)
        ck_assert_int_le(statistics.channels[i].peak_bytes, statistics.channels[i].capacity);
}
END_TEST

/* Worker 1 needs 3 s before it can send, and the copy 1 s each way. Worker 0 has long finished by
 * then, and its last kernel ends 2 s later. The 5 s before that kernel were spent compiling. */
START_TEST(rehearsed_rounds_are_played_in_step)
{
    struct activity first[] = {{.start = 0, 1}, {.start = 1, 1.5}, {.start = 6.5, 8.5}},
                    second[] = {{.start = 0, 3}};
    struct logged_round rounds[2][2] = {{{{0, 1000}, .sent = 1, 2}}, {{{1000, 0}, .sent = 1, 1}}};
    struct round_log logs[] = {{rounds[0], 1, 2}, {rounds[1], 1, 2}};
    OK(round_log_close(&logs[0], &(struct timeline){first, .count = COUNT(first)}, 0, ERROR));
    OK(round_log_close(&logs[1], &(struct timeline){second, .count = COUNT(second)}, 0, ERROR));
    ck_assert_double_eq_tol(round_log_seconds(logs), 3.501, 1e-9);
    static struct link_model model;
    model = (struct link_model){{.pinned = {1000, 0}, .gpus_a_bridge = 1}, .path = PATH_PINNED};
    ck_assert_double_eq_tol(round_logs_play(logs, 2, 1, &model), 7.001, 1e-9);
}
END_TEST

START_TEST(a_free_run_sets_the_rehearsed_time)
{
    struct activity kernels[] = {{.start = 0, 1}, {.start = 1, 4}, {.start = 4, 8}};
    struct logged_round rounds[2] = {{.sent = 1, 2}};
    struct round_log log = {rounds, 1, 2};
    OK(round_log_close(&log, &(struct timeline){kernels, .count = COUNT(kernels)}, 6, ERROR));
    ck_assert_double_eq_tol(rounds[0].times.before, 0.75, 1e-9);
    ck_assert_double_eq_tol(rounds[0].times.during, 2.25, 1e-9);
    ck_assert_double_eq_tol(round_log_seconds(&log), 6, 1e-9);
}
END_TEST

Suite *models_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "models");
    tcase_add_loop_test(tests, each_path_takes_the_hand_computed_time, 0, COUNT(cases));
    tcase_add_test(tests, a_message_waits_until_the_last_has_been_taken);
    tcase_add_test(tests, a_full_channel_holds_the_sender_back);
    tcase_add_loop_test(tests, the_arbiter_decides_who_reads_next, 0, 2);
    tcase_add_loop_test(tests, any_design_delivers_everything_within_its_capacity, 0, 20);
    tcase_add_test(tests, rehearsed_rounds_are_played_in_step);
    tcase_add_test(tests, a_free_run_sets_the_rehearsed_time);
    return suite;
}
