#include "exchange/strategy.h"
#include "recon/cli/study/checks.h"
#include "tests/suites.h"

static int sound_rounds;
static int rounds[MAX_WORKERS];

/* After some sound rounds, messages are acknowledged and never copied. */
static sartre_status receive_nothing(struct exchange *exchange, int worker, struct error *error)
{
    if (exchange->workers->count == 1 || rounds[worker]++ < sound_rounds)
        return host_strategy.receive(exchange, worker, error);
    FOR_PEERS (peer, exchange, &exchange->ports[worker])
        TRY(mailbox_await(&exchange->workers->mailboxes, peer, worker, true, error));
    return SARTRE_OK;
}

/* At once, which the check at start-up sees, or only when real rows have replaced its pattern. */
START_TEST(validation_fails_when_the_exchange_drops_its_data)
{
    struct strategy leaky = host_strategy;
    leaky.receive = receive_nothing;
    sound_rounds = _i ? 15 : 0;
    memset(rounds, 0, sizeof rounds);
    struct hardware *hardware = test_hardware(1, KERNELS_AUTO);
    hardware->exchange.strategy = &leaky;
    struct checks checks = {0};
    OK(validate(hardware, &checks, ERROR));
    const struct check *last = &checks.list[checks.count - 1];
    ck_assert_int_eq(checks.failed, 1);
    ck_assert(last->verdict == VERDICT_FAIL && strstr(last->name, "slabs against one"));
    ck_assert_msg(_i ? last->value > 0.01 : isnan(last->value), "the slabs differ by %g: %s",
                  last->value, last->reason.message);
    checks_free(&checks);
}
END_TEST

Suite *validation_suite(void)
{
    Suite *suite;
    TCase *tests = new_case(&suite, "validation");
    tcase_add_loop_test(tests, validation_fails_when_the_exchange_drops_its_data, 0, 2);
    return suite;
}
