/* The exchange alone: random overlaps and values, and totals that must be exact. */
#include "tests/suites.h"

#include <pthread.h>

enum { WORKERS = 3, SLABS = 5, SHEETS = 6, LINES = 7, INDICES = 20, ROUNDS = 3 };

static const struct span worker_slabs[WORKERS] = {{0, 2}, {2, 3}, {3, 5}};
static const struct span rounds[ROUNDS] = {{0, 1}, {1, 4}, {4, 6}};

struct rig {
    struct sharing sharing;
    struct holding holdings[SLABS * SHEETS];
    float parts[SLABS][SHEETS][LINES][INDICES], totals[SLABS][SHEETS][LINES][INDICES];
    struct device devices[WORKERS];
    struct exchange *exchange;
};

struct seat {
    struct rig *rig;
    int worker;
    cl_mem buffers[SLABS];
    struct overlap *overlap;
    sartre_status status;
    struct error error;
};

static sartre_status take_part(struct seat *seat, struct error *error)
{
    struct rig *rig = seat->rig;
    struct device *device = &rig->devices[seat->worker];
    const struct span slabs = worker_slabs[seat->worker];
    FOR_SPAN (slab, slabs)
        TRY(device_allocate(device, sizeof rig->parts[slab], rig->parts[slab], &seat->buffers[slab],
                            error));
    TRY(overlap_open(&seat->overlap, &rig->sharing, rig->exchange, device,
                     seat->buffers + slabs.first, error));
    for (int round = 0; round < ROUNDS; round++) {
        TRY(overlap_send(seat->overlap, round, error));
        TRY(overlap_sum(seat->overlap, round, error));
    }
    FOR_SPAN (slab, slabs)
        TRY(device_read(device, seat->buffers[slab], 0, sizeof rig->totals[slab], rig->totals[slab],
                        error));
    return SARTRE_OK;
}

static void *run_seat(void *argument)
{
    struct seat *seat = argument;
    seat->status = take_part(seat, &seat->error);
    if (seat->status != SARTRE_OK)
        exchange_abort(seat->rig->exchange);
    return NULL;
}

static void deal(struct rig *rig, uint64_t seed)
{
    struct random random = {seed};
    rig->sharing = (struct sharing){SLABS,  WORKERS,      SHEETS, LINES,
                                    ROUNDS, worker_slabs, rounds, rig->holdings};
    for (int i = 0; i < SLABS * SHEETS; i++) {
        const int first = random_int(&random, 0, INDICES - 1);
        rig->holdings[i] = (struct holding){{first, random_int(&random, first, INDICES)},
                                            i % SHEETS * LINES * INDICES + first,
                                            INDICES};
    }
    random_fill(&(struct image){INDICES, LINES, SLABS * SHEETS, rig->parts[0][0][0]}, seed, -1, 1);
}

static void expect_totals(const struct rig *rig, int sheet, int line, int index)
{
    float total = 0;
    for (int slab = 0; slab < SLABS; slab++)
        if (span_holds(sharing_holding(&rig->sharing, slab, sheet)->span, index))
            total += rig->parts[slab][sheet][line][index];
    for (int slab = 0; slab < SLABS; slab++) {
        const bool held = span_holds(sharing_holding(&rig->sharing, slab, sheet)->span, index);
        if (rig->totals[slab][sheet][line][index] !=
            (held ? total : rig->parts[slab][sheet][line][index]))
            ck_abort_msg("slab %d is wrong at (%d, %d, %d)", slab, sheet, line, index);
    }
}

static void run_rig(struct rig *rig)
{
    struct seat seats[WORKERS];
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        seats[i] = (struct seat){.rig = rig, .worker = i};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, run_seat, &seats[i]), 0);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < WORKERS; i++) {
        ck_assert_msg(seats[i].status == SARTRE_OK, "%.600s", seats[i].error.message);
        overlap_close(seats[i].overlap);
        for (int slab = 0; slab < SLABS; slab++)
            device_release(&rig->devices[i], &seats[i].buffers[slab]);
    }
}

START_TEST(every_holder_gets_the_sum_in_slab_order)
{
    static struct rig rig;
    static struct capacities capacities;
    capacities = (struct capacities){0};
    deal(&rig, (uint64_t)_i);
    overlap_reserve(&rig.sharing, &capacities);
    const struct hardware *hardware = mixed_hardware(WORKERS);
    for (int i = 0; i < WORKERS; i++)
        OK(device_open(&rig.devices[i], &hardware->devices.entries[i], i, ERROR));
    OK(exchange_open(&rig.exchange, NULL, rig.devices, WORKERS, &capacities, ERROR));
    run_rig(&rig);
    for (int i = 0; i < SHEETS * LINES * INDICES; i++)
        expect_totals(&rig, i / INDICES / LINES, i / INDICES % LINES, i % INDICES);
    ck_assert_int_eq(exchange_bytes_moved(rig.exchange), sharing_total_bytes(&rig.sharing));
    exchange_close(rig.exchange);
    for (int i = 0; i < WORKERS; i++) {
        ck_assert_int_eq(rig.devices[i].bytes, 0);
        device_close(&rig.devices[i]);
    }
}
END_TEST

Suite *overlap_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "overlap");
    tcase_add_loop_test(tests, every_holder_gets_the_sum_in_slab_order, 0, 4);
    return suite;
}
