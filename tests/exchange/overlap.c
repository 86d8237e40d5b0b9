/* The exchange alone: random overlaps and values, and totals that must be exact if they travel as
 * floats. */
#include "exchange/strategy.h"
#include "tests/faults/sites.h"
#include "tests/suites.h"

#include <unistd.h>

enum { WORKERS = 3, SLABS = 5, SHEETS = 6, LINES = 7, INDICES = 20, ROUNDS = 3 };

static const struct span worker_slabs[WORKERS] = {{0, 2}, {2, 3}, {3, 5}};
static struct span rounds[ROUNDS] = {{0, 1}, {1, 4}, {4, 6}};

struct trial_of_sums {
    struct sharing sharing;
    struct holding holdings[SLABS * SHEETS];
    float parts[SLABS][SHEETS][LINES][INDICES], totals[SLABS][SHEETS][LINES][INDICES];
    struct rig own;
    cl_mem buffers[SLABS];
    struct overlap *overlaps[WORKERS];
};

static sartre_status take_part(void *context, int worker, struct error *error)
{
    struct trial_of_sums *rig = context;
    struct device *device = &rig->own.workers.devices[worker];
    const struct span slabs = worker_slabs[worker];
    FOR_SPAN (slab, slabs)
        TRY(device_allocate(device, sizeof rig->parts[slab], rig->parts[slab], &rig->buffers[slab],
                            error));
    TRY(overlap_open(&rig->overlaps[worker], &rig->sharing, rig->own.exchange, worker, error));
    for (int round = 0; round < ROUNDS; round++) {
        TRY(overlap_send(rig->overlaps[worker], round, rig->buffers + slabs.first, error));
        TRY(overlap_sum(rig->overlaps[worker], round, rig->buffers + slabs.first, error));
    }
    FOR_SPAN (slab, slabs) {
        TRY(device_read(device, rig->buffers[slab], 0, sizeof rig->totals[slab], rig->totals[slab],
                        error));
        device_release(device, &rig->buffers[slab]);
    }
    overlap_close(rig->overlaps[worker]);
    return SARTRE_OK;
}

static void deal(struct trial_of_sums *rig, uint64_t seed, bool narrow)
{
    struct dice dice = {seed};
    rig->sharing = (struct sharing){SLABS,        WORKERS, SHEETS,        LINES, ROUNDS,
                                    worker_slabs, rounds,  rig->holdings, narrow};
    for (int i = 0; i < SLABS * SHEETS; i++) {
        const int first = random_int(&dice, 0, INDICES - 1);
        rig->holdings[i] = (struct holding){{first, random_int(&dice, first, INDICES)},
                                            i % SHEETS * LINES * INDICES + first,
                                            INDICES};
    }
    random_fill(&(struct image){INDICES, LINES, SLABS * SHEETS, rig->parts[0][0][0]}, seed, -1, 1);
}

/* The values lie between -1 and 1, so a narrow message is off by at most 1 / 65535. */
static void expect_totals(const struct trial_of_sums *rig, int sheet, int line, int index)
{
    float total = 0;
    int holders = 0;
    for (int slab = 0; slab < SLABS; slab++)
        if (span_holds(sharing_holding(&rig->sharing, slab, sheet)->span, index))
            total += rig->parts[slab][sheet][line][index], holders++;
    for (int slab = 0; slab < SLABS; slab++) {
        const bool held = span_holds(sharing_holding(&rig->sharing, slab, sheet)->span, index);
        const float miss = rig->totals[slab][sheet][line][index] -
                           (held ? total : rig->parts[slab][sheet][line][index]);
        if (!(fabsf(miss) <= (held && rig->sharing.narrow ? (holders - 1) / 65000.0 : 0)))
            ck_abort_msg("slab %d is wrong at (%d, %d, %d)", slab, sheet, line, index);
    }
}

START_TEST(every_holder_gets_the_sum_in_slab_order)
{
    static struct trial_of_sums rig;
    static struct traffic largest;
    largest = (struct traffic){0};
    rig.own = (struct rig){0};
    deal(&rig, (uint64_t)_i, _i >= 2 * STRATEGY_COUNT);
    traffic_reserve(&largest, &rig.sharing);
    struct hardware *hardware = separate_hardware(WORKERS);
    hardware->exchange.strategy = strategy_at(_i % STRATEGY_COUNT);
    hardware->exchange.contexts = _i / STRATEGY_COUNT == 1 ? CONTEXTS_SHARED : CONTEXTS_AUTO;
    hardware->exchange.gsm.capacity = 200; /* less than most messages */
    OK(rig_open(&rig.own, hardware->exchange, &hardware->devices, &largest, ERROR));
    OK(workers_run(&rig.own.workers, take_part, &rig, ERROR));
    for (int i = 0; i < SHEETS * LINES * INDICES; i++)
        expect_totals(&rig, i / INDICES / LINES, i / INDICES % LINES, i % INDICES);
    ck_assert_int_eq(exchange_summarize(rig.own.exchange).bytes, sharing_total_bytes(&rig.sharing));
    rig_close(&rig.own);
}
END_TEST

static sartre_status forget_to_fetch(struct exchange *exchange, int worker, struct error *error)
{
    TRY(port_announce(exchange, worker, error));
    FOR_PEERS (peer, exchange, &exchange->ports[worker])
        TRY(mailbox_await(&exchange->workers->mailboxes, peer, worker, true, error));
    return SARTRE_OK;
}

static sartre_status try_connect(const struct hardware *hardware, struct exchange_summary *summary)
{
    static struct traffic largest;
    traffic_chain(&largest, hardware->devices.count, 4096);
    struct rig rig = {0};
    struct exchange_settings settings = hardware->exchange;
    sartre_status status = exchange_choose(&settings, &hardware->devices, &largest, ERROR);
    if (status == SARTRE_OK)
        status = rig_open(&rig, settings, &hardware->devices, &largest, ERROR);
    if (status == SARTRE_OK)
        *summary = exchange_summarize(rig.exchange);
    rig_close(&rig);
    return status;
}

START_TEST(a_path_that_cannot_work_says_so)
{
    const struct strategy leaky = {"leaky", "nowhere", .open = ports_allocate,
                                   .receive = forget_to_fetch};
    struct hardware *hardware = test_hardware(2, KERNELS_AUTO);
    struct exchange_summary summary;
    hardware->exchange.strategy = &leaky;
    REFUSED(try_connect(hardware, &summary), "test pattern");
    hardware->exchange =
        (struct exchange_settings){&peer_strategy, .contexts = CONTEXTS_PER_DEVICE};
    REFUSED(try_connect(hardware, &summary), "peer needs one context");
    hardware->devices.entries[1].platform = NULL;
    hardware->exchange.contexts = CONTEXTS_AUTO;
    REFUSED(try_connect(hardware, &summary), "cannot share");
    hardware->exchange = (struct exchange_settings){.contexts = CONTEXTS_SHARED};
    REFUSED(try_connect(hardware, &summary), "--contexts shared");
}
END_TEST

START_TEST(auto_takes_the_fastest_well_defined_strategy)
{
    struct hardware *hardware = test_hardware(2, KERNELS_AUTO);
    struct exchange_summary summary;
    hardware->exchange.strategy = NULL;
    OK(try_connect(hardware, &summary));
    int fastest = 0;
    for (int i = 0; i < STRATEGY_COUNT; i++) {
        ck_assert_int_eq(summary.trials[i] > 0,
                         strategy_at(i) != &gsm_strategy && strategy_at(i) != &mapped_strategy);
        fastest =
            summary.trials[i] > 0 && summary.trials[i] < summary.trials[fastest] ? i : fastest;
    }
    ck_assert_str_eq(summary.strategy, strategy_name(strategy_at(fastest)));
    ck_assert_int_eq(summary.contexts, CONTEXTS_SHARED); /* both workers are on one device */
    ck_assert(summary.bytes == 0 && !strategy_at(STRATEGY_COUNT));
}
END_TEST

static bool devices_take_turns;

/* A driver whose copies to the host are slow. Its devices may also hold up each other's long
 * kernels when they are in one context, which no timing of copies would show. */
static void act_as_driver(const char *call, void *queue, void *subject)
{
    char kernel[32] = "";
    cl_context context;
    cl_uint devices = 0;
    if (strcmp(call, "clEnqueueNDRangeKernel") == 0)
        clGetKernelInfo(subject, CL_KERNEL_FUNCTION_NAME, sizeof kernel, kernel, NULL);
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof devices, &devices, NULL);
    if (devices_take_turns && devices > 1 && strcmp(kernel, "keep_busy") == 0)
        usleep(150000);
    if (strcmp(call, "clEnqueueReadBuffer") == 0)
        usleep(devices_take_turns ? 20000 : 150000);
}

START_TEST(auto_shares_a_context_only_if_whole_rounds_gain)
{
    struct hardware *hardware = separate_hardware(2);
    struct exchange_summary summary;
    hardware->exchange.strategy = NULL;
    devices_take_turns = _i;
    commands_watch(act_as_driver);
    OK(try_connect(hardware, &summary));
    commands_watch(NULL);
    const bool shares = !devices_take_turns || devices_are_one(&hardware->devices, 2);
    ck_assert_int_eq(summary.contexts, shares ? CONTEXTS_SHARED : CONTEXTS_PER_DEVICE);
    ck_assert_int_eq(strcmp(summary.strategy, "peer") == 0, shares);
}
END_TEST

START_TEST(peer_has_a_buffer_for_each_receiver)
{
    static struct traffic largest = {3, {{0, 400, 80}, {400, 0, 12}, {80, 12, 0}}};
    struct rig rig = {0};
    OK(rig_open(&rig, (struct exchange_settings){.strategy = &peer_strategy},
                &separate_hardware(3)->devices, &largest, ERROR));
    for (int from = 0; from < 3; from++) {
        ck_assert_int_eq(rig.workers.devices[from].bytes, exchange_footprint(&largest, from));
        for (int to = (from + 1) % 3; to != from; to = (to + 1) % 3) {
            const struct place target = exchange_target(rig.exchange, from, to);
            size_t size = 0;
            clGetMemObjectInfo(target.buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
            ck_assert(target.offset == 0 && (int64_t)size == largest.bytes[from][to]);
        }
    }
    rig_close(&rig);
}
END_TEST

Suite *overlap_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "overlap");
    tcase_add_loop_test(tests, every_holder_gets_the_sum_in_slab_order, 0, 3 * STRATEGY_COUNT);
    tcase_add_test(tests, a_path_that_cannot_work_says_so);
    tcase_add_test(tests, auto_takes_the_fastest_well_defined_strategy);
    tcase_add_loop_test(tests, auto_shares_a_context_only_if_whole_rounds_gain, 0, 2);
    tcase_add_test(tests, peer_has_a_buffer_for_each_receiver);
    return suite;
}
